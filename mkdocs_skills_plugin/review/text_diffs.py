"""Two texts compared in this process, where starting git would cost more than the diff."""

from difflib import SequenceMatcher, unified_diff

from .git_diffs import git_diff, hunks

_MOST_COMPARED = 4_000_000  # pairs of lines or words: difflib takes quadratic time on some inputs


def line_diff(before: str, after: str) -> list[str]:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    if len(old) * len(new) > _MOST_COMPARED:
        return [line for one in git_diff([({"text": before}, {"text": after})])[0] for line in one.lines]
    return hunks(unified_diff(old, new, n=2, lineterm=""))


def word_diff(before: str, after: str) -> list[tuple[str, str]]:
    old, new = before.split(), after.split()
    if len(old) * len(new) > _MOST_COMPARED:
        return [("-", before), ("+", after)]
    parts = []
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = " ".join(old[old_from:old_to]), " ".join(new[new_from:new_to])
        parts += [(" ", added)] if tag == "equal" else [("-", removed), ("+", added)]
    return [part for part in parts if part[1]]
