"""The ways back under a budget. Each is tried on a draft, by the agent's own model, before it is offered."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal, NamedTuple

import msgspec

from ..agents import Announcement, Mount, Status, Workspace
from ..edits import Rewrite
from ..text import count, series
from ..tree import Mode, join
from .budget import Budget, Share
from .draft import Draft, DraftFile

_TOO_SHORT = 40  # characters of a description
_MOST_TRIES = 6
_CHARACTERS_IN = {"tokens": 4}


class WayBack(NamedTuple):
    kind: Literal["trim", "manual", "remove", "setting"]
    message: str
    saves: int  # room that it frees, or adds
    length: int | None = None  # to trim descriptions to
    shares: Sequence[Share] = ()  # the skills to change
    options: dict[str, object] | None = None  # the agent's options that model a setting


def ways_back(budget: Budget) -> list[WayBack]:
    if budget.over <= 0:
        return []
    fewer = _manual(budget) or _removal(budget)
    return list(filter(None, [_trimming(budget), fewer, _setting(budget)]))


def _trimming(budget: Budget) -> WayBack | None:
    described = [(share, len(share.skill.description)) for share in budget.shares if share.skill]
    per_unit = _CHARACTERS_IN.get(budget.announcement.meter.unit, 1)

    def freed(length: int) -> int:
        """At most: an agent may already cut a description, or send none."""
        return sum(min(max(own - length, 0) // per_unit, share.size) for share, own in described)

    def trimmed(length: int) -> Announcement:
        return _tried(budget, [share for share, own in described if own > length], lambda share: _cut(share, length))

    lengths = range(max((own for _, own in described), default=0), 0, -1)
    if not (found := _least(budget, lengths, freed, trimmed)):
        return None
    length, saves = found
    longer = [share for share, own in described if own > length]
    caveat = " That is too short to choose a skill by." if length < _TOO_SHORT else ""
    message = f"Trim {count(len(longer), 'description')} to {count(length, 'character')}.{caveat}"
    return WayBack("trim", message, saves, length=length, shares=longer)


def _manual(budget: Budget) -> WayBack | None:
    if not (switch := budget.agent.manual):
        return None
    shares = [share for share in budget.shares if share.skill and (share.skill.folder is not None or not switch.file)]

    def switched(share: Share) -> Rewrite | DraftFile:
        assert share.skill
        if switch.file:
            return DraftFile(None, join(share.skill.folder or "", switch.file), Mode.FILE, switch.text.encode())
        if old := share.skill.document.fields.get(switch.text.partition(":")[0]):
            return Rewrite(old.line, old.lines, (switch.text,))
        if share.skill.document.block is None:
            return Rewrite(1, (), ("---", switch.text, "---"))
        return Rewrite(2, (), (switch.text,))

    if not (found := _fewest(budget, shares, switched)):
        return None
    written = "` and, indented under that, `".join(line.strip() for line in switch.text.splitlines())
    how = f"give each an `{switch.file}` with `{written}`" if switch.file else f"add `{written}` to the front matter"
    chosen, saves = found
    message = f"Make {count(len(chosen), 'skill')} manual: {_named(chosen)}. To do so, {how}."
    return WayBack("manual", f"{message} A person can still call a manual skill.", saves, shares=chosen)


def _removal(budget: Budget) -> WayBack | None:
    def removed(share: Share) -> DraftFile:
        path = share.verdict.place.real.path
        return DraftFile(path, f"{path}.removed", Mode.FILE, b"")

    capped_first = sorted(budget.shares, key=lambda share: (-share.size, share.verdict.status != Status.CAPPED))
    if not (found := _fewest(budget, capped_first, removed)):
        return None
    chosen, saves = found
    return WayBack("remove", f"Remove {count(len(chosen), 'skill')}, such as {_named(chosen)}.", saves, shares=chosen)


def _setting(budget: Budget) -> WayBack | None:
    before = budget.announcement
    if not (larger := budget.agent.larger_budget(before, before.meter.used)):
        return None
    after = budget.agent.announce(
        Workspace(before.workspace.mounts), msgspec.structs.replace(before.options, **larger.options)
    )
    added = (after.meter.limit or 0) - (before.meter.limit or 0)
    return WayBack("setting", larger.setting, added, options=larger.options) if _fits(after) else None


def _fewest(
    budget: Budget, shares: list[Share], edit: Callable[[Share], Rewrite | DraftFile]
) -> tuple[list[Share], int] | None:
    freed = [0, *accumulate(share.size for share in shares)]
    found = _least(
        budget, range(1, len(shares) + 1), freed.__getitem__, lambda number: _tried(budget, shares[:number], edit)
    )
    return found and (shares[: found[0]], found[1])


def _least(
    budget: Budget, steps: range, estimate: Callable[[int], int], attempt: Callable[[int], Announcement]
) -> tuple[int, int] | None:
    """The first of ever larger steps that fits, and what it saves. The estimate picks which to try: a try is costly."""
    found, wanted, start, end = None, budget.over, 0, len(steps)
    for _ in range(_MOST_TRIES):
        index = bisect_left(steps, wanted, start, end, key=estimate)
        if start == end or (found and index == end):  # nothing smaller than what was found is likely to fit
            break
        index = min(index, end - 1)
        after = attempt(steps[index])
        if _fits(after):
            found, end = (steps[index], budget.announcement.meter.used - after.meter.used), index
        else:
            start = index + 1
        still_over = after.meter.used - (after.meter.limit or 0)
        wanted = estimate(steps[index]) + still_over  # corrected by what the try showed
    return found


def _fits(announcement: Announcement) -> bool:
    used, limit, _ = announcement.meter
    return used <= (limit or used) and all(one.status != Status.CAPPED for one in announcement.verdicts)


def _tried(budget: Budget, shares: Iterable[Share], edit: Callable[[Share], Rewrite | DraftFile]) -> Announcement:
    """What the agent would be given once these skills were edited."""
    edits: dict[Mount, list[tuple[str, Rewrite | DraftFile]]] = {}
    for share in shares:
        edits.setdefault(share.verdict.place.mount, []).append((share.verdict.place.real.path, edit(share)))
    mounts = [
        _edited(mount, edits[mount]) if mount in edits else mount for mount in budget.announcement.workspace.mounts
    ]
    return budget.agent.announce(Workspace(mounts), budget.announcement.options)


def _edited(mount: Mount, edits: list[tuple[str, Rewrite | DraftFile]]) -> Mount:
    draft = Draft(mount.tree, [edit for _, edit in edits if isinstance(edit, DraftFile)])
    return replace(mount, tree=draft.edited((path, edit) for path, edit in edits if isinstance(edit, Rewrite)).tree)


def _cut(share: Share, length: int) -> Rewrite:
    assert share.skill
    field = share.skill.document.fields["description"]
    return Rewrite(field.line, field.lines, (f"description: {json.dumps(field.text[:length], ensure_ascii=False)}",))


def _named(shares: Sequence[Share]) -> str:
    return series([f"`{share.name}`" for share in shares], 4)
