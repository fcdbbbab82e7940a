"""What matters most about a change, in a few sentences. Names stand between backticks."""

from ..text import count, one_line, series
from .model import Change, Review

_NAMED = 10


def headline(review: Review) -> list[str]:
    if review.is_empty:
        return ["No skill changed, and no agent is told anything new."]
    return [*_losses(review), *_edits(review), *_reach(review)] or [
        "What agents are told has changed, though no skill has."
    ]


def _names(changes: list[Change], most: int) -> str:
    return series([f"`{one_line(change.skill.name, 64).replace('`', '')}`" for change in changes], most)


def _losses(review: Review) -> list[str]:
    """One sentence for each thing that befalls skills whose author may not expect it, the untouched ones first."""
    groups: dict[tuple[bool, str, str, str], list[Change]] = {}
    for change in review.changes:
        for (before, after), moves in change.grouped_moves().items():
            if moves[0].is_loss and after not in ("hidden", "deferred"):
                listeners = series([move.listener.title for move in moves])
                groups.setdefault((after == "shortened", before, after, listeners), []).append(change)
    sentences = []
    for (_, before, after, listeners), changes in sorted(groups.items())[:3]:
        untouched = sum(change.kind == "untouched" for change in changes)
        who = (
            ""
            if not untouched
            else ", which nobody edited,"
            if untouched == len(changes)
            else f" ({untouched} of them not edited)"
        )
        verb = "goes" if len(changes) == 1 else "go"
        sentences.append(f"{_names(changes, _NAMED)}{who} {verb} from {before} to {after} in {listeners}.")
    return sentences


def _edits(review: Review) -> list[str]:
    parts = []
    for kind in ("skill", "command"):
        for how in ("added", "removed", "renamed", "modified"):
            if changes := [one for one in review.changes if one.kind == how and one.skill.kind == kind]:
                names = f" ({_names(changes, 3)})" if len(changes) <= 3 else ""
                parts.append(f"{count(len(changes), kind)} {how}{names}")
    others = f", among {count(review.other_files, 'other changed file')}" if review.other_files else ""
    return [f"{series(parts)}{others}."] if parts else []


def _reach(review: Review) -> list[str]:
    kinds = {"reach": "New reach", "hidden-text": "Hidden text"}
    found = {
        what: [one for one in review.changes if any(flag.word == word for flag in one.flags)]
        for word, what in kinds.items()
    }
    return [f"{what} in {_names(changes, 3)}." for what, changes in found.items() if changes]
