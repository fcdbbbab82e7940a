"""What matters most about a change, in a few sentences. Names stand between backticks."""

from ..text import count, one_line, series
from .model import Change, Review

_NAMED = 10
_BROUGHT = {
    "hidden-text": "hidden text",
    **dict.fromkeys(("hooks", "inline-command"), "commands that run by themselves"),
    **dict.fromkeys(("script", "executable"), "scripts"),
    "allowed-tools": "tools approved in advance",
    "now-automatic": "use by the model unasked",
    **dict.fromkeys(("symlink", "new-url"), "links"),
    "not-reviewed": "content that could not be checked",
}


def headline(review: Review) -> list[str]:
    if review.is_empty:
        return ["No skill changed, and no agent is told anything new."]
    return [*_losses(review), *_edits(review), *_broken(review), *_reach(review)] or [
        "What agents are told has changed, though no skill has."
    ]


def _names(changes: list[Change], most: int) -> str:
    return series([f"`{one_line(change.skill.name, 64).replace('`', '')}`" for change in changes], most)


def _losses(review: Review) -> list[str]:
    """One sentence for each thing that befalls skills whose author may not expect it, the losses first."""
    groups: dict[tuple[bool, str, str, str], list[Change]] = {}
    for change in review.changes:
        for (before, after), moves in change.grouped_moves().items():
            if (moves[0].is_loss and after not in ("hidden", "deferred")) or change.kind == "untouched":
                agents = series([move.who.title for move in moves])
                groups.setdefault((after not in ("capped", "shadowed", "ignored"), before, after, agents), []).append(
                    change
                )
    sentences = []
    for (_, before, after, agents), changes in sorted(groups.items())[:3]:
        untouched = sum(change.kind == "untouched" for change in changes)
        some = f" ({untouched} of them not edited)" if untouched else ""
        who = ", which nobody edited," if untouched == len(changes) else some
        verb = "goes" if len(changes) == 1 else "go"
        sentences.append(f"{_names(changes, _NAMED)}{who} {verb} from {before} to {after} in {agents}.")
    return sentences


def _edits(review: Review) -> list[str]:
    parts = []
    for kind in ("skill", "command"):
        for how in ("added", "removed", "renamed", "modified"):
            if changes := [one for one in review.changes if one.kind == how and one.skill.kind == kind]:
                names = f" ({_names(changes, 3)})" if len(changes) <= 3 else ""
                if how == "renamed" and len(changes) == 1:
                    names = (
                        f" ({_names(changes, 1)}, now at `{one_line(changes[0].skill.place.replace('`', ''), 100)}`)"
                    )
                parts.append(f"{count(len(changes), kind)} {how}{names}")
    others = f", among {count(review.other_files, 'other changed file')}" if review.other_files else ""
    return [f"{series(parts)}{others}."] if parts else []


def _broken(review: Review) -> list[str]:
    """Problems that `_losses` has not told of."""
    changes = [one for one in review.changes if one.problems and not any(move.is_loss for move in one.moves)]
    return [f"New problems in {_names(changes, 3)}."] if changes else []


def _reach(review: Review) -> list[str]:
    flagged = [
        (change, _BROUGHT[flag.code]) for change in review.changes for flag in change.flags if flag.code in _BROUGHT
    ]
    changes, found = list(dict.fromkeys(change for change, _ in flagged)), {what for _, what in flagged}
    kinds = [what for what in dict.fromkeys(_BROUGHT.values()) if what in found]
    return [f"New in {_names(changes, 3)}: {series(kinds)}."] if changes else []
