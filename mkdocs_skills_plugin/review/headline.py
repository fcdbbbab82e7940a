"""What matters most about a change, in a few sentences. Names stand between backticks."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import get_args

from ..gate import FLAGS
from ..text import code_span, count, series
from .model import Change, Review
from .moves import Move
from .subjects.subject import SubjectKind

_NAMED = 10
_ALL_CLEAR = "No skill changed, nor any command, plugin or settings file that a review covers."
_ONLY_TEXT = "What agents are told has changed, though no skill has."
_ONLY_UNREAD = "Part of this change could not be reviewed."


def headline(review: Review) -> list[str]:
    paths, notable = review.unreviewed
    if review.is_empty:
        others = _not_reviewed(list(dict.fromkeys([*notable, *paths])), max(len(notable), 3))
        return [" ".join([_ALL_CLEAR, *others, *review.skipped_setups])]
    sentences = [*_losses(review), *_edits(review), *_broken(review), *_reach(review)]
    if not sentences:
        sentences = [_ONLY_TEXT if review.changes or review.announcements else _ONLY_UNREAD]
    return [*sentences, *_not_reviewed(notable, _NAMED)]


def _not_reviewed(paths: list[str], most: int) -> list[str]:
    named = [code_span(path, 100) for path in paths]
    return [f"Changed, but not reviewed: {series(named, min(most, _NAMED))}."] if paths else []


def _names(changes: list[Change], most: int) -> str:
    return series(list(_labels(changes).values()), most)


def _labels(changes: list[Change]) -> dict[Change, str]:
    """Namesakes go by their places."""
    uses = Counter(change.subject.name for change in changes)
    return {
        one: code_span(one.subject.name, 64) if uses[one.subject.name] == 1 else code_span(one.subject.place, 100)
        for one in changes
    }


def _losses(review: Review) -> Iterator[str]:
    """One sentence for each change of status that the author may not expect it, the losses first."""
    groups: dict[tuple[bool, str, str, str], list[tuple[Change, list[Move]]]] = {}
    for change in review.changes:
        for (before, after), moves in change.grouped_moves().items():
            is_grave = after in ("capped", "shadowed", "ignored")
            if change.kind == "added":
                moves = [move for move in moves if move.after and move.after.is_problem]
            elif change.kind != "untouched" and (not moves[0].is_loss or after in ("hidden", "deferred")):
                continue
            if moves:
                agents = series([move.who.title for move in moves])
                groups.setdefault((not is_grave, before, after, agents), []).append((change, moves))
    told = sorted(groups.items())[:3]
    for (_, before, after, agents), members in told:
        yield f"{_status_phrase([change for change, _ in members], before, after)} in {agents}."
    new_moves = [move for _, members in told for _, moves in members for move in moves]
    if unsure := list(dict.fromkeys(move.who.title for move in new_moves if move.is_uncertain)):
        yield f"That is uncertain in {series(unsure)}, where it rests on an assumption."
    if any(move.is_swap for move in new_moves) and not any(move.is_worse for move in new_moves):
        yield "No more skills lose out than before."


def _status_phrase(changes: list[Change], before: str, after: str) -> str:
    names, is_one = _names(changes, _NAMED), len(changes) == 1
    if all(change.kind == "added" for change in changes):
        return f"{names} {'is' if is_one else 'are'} new, and {after}"
    if untouched := sum(change.kind == "untouched" for change in changes):
        names += ", which nobody edited," if untouched == len(changes) else f" ({untouched} of them not edited)"
    return f"{names} {'goes' if is_one else 'go'} from {before} to {after}"


def _edits(review: Review) -> list[str]:
    parts = []
    for kind, how in product(get_args(SubjectKind), ("added", "removed", "renamed", "modified")):
        if changes := [one for one in review.changes if one.kind == how and one.subject.kind == kind]:
            parts.append(f"{count(len(changes), changes[0].subject.noun)} {how}{_which(changes)}")
    others = f", among {count(len(review.unreviewed.paths), 'other changed file')}" if review.unreviewed.paths else ""
    return [f"{series(parts)}{others}."] if parts else []


def _which(changes: list[Change]) -> str:
    if len(changes) > 3:
        return ""
    labels = [_renaming(one) if one.kind == "renamed" else label for one, label in _labels(changes).items()]
    return f" ({series(labels)})"


def _renaming(change: Change) -> str:
    assert change.before
    old, new = change.before, change.subject
    if old.name != new.name:
        return f"{code_span(old.name, 64)} to {code_span(new.name, 64)}"
    was, now = (code_span(one.place, 100) for one in (old, new))
    return f"{code_span(new.name, 64)}, from {was} to {now}"


def _broken(review: Review) -> list[str]:
    """Problems other than the statuses that `_losses` has told of."""
    changes = [
        change
        for change in review.changes
        if any(not one.accepted and not _is_told(change, one.code) for one in change.problems)
    ]
    return [f"New problems in {_names(changes, 3)}."] if changes else []


def _is_told(change: Change, state: str) -> bool:
    return any(move.states[1] == state and (move.is_loss or change.kind == "added") for move in change.moves)


def _reach(review: Review) -> list[str]:
    flagged: dict[str, Change] = {}  # by name, as the copies of a skill change together
    codes = set()
    for change in review.changes:
        if own := {flag.code for flag in change.flags if flag.code in FLAGS and not flag.accepted}:
            flagged[change.subject.name] = change
            codes |= own
    kinds = list(dict.fromkeys(what for code, what in FLAGS.items() if code in codes))
    return [f"New in {_names(list(flagged.values()), 3)}: {series(kinds)}."] if flagged else []
