"""The edits of a source's findings and verdicts, made together, and checked against every agent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..agents import Status
from ..catalog import AgentOrSetup, Catalog, Scan
from ..edits import Edit
from ..sources import Snapshot
from ..text import series
from ..tree import Mode, parent
from .draft import Change, Draft

_MOST_ROUNDS = 50  # one slip can hide another, so edits are gathered anew until there are none
# A skill is hidden or deferred only because its author asks for it.
_LOST = {Status.CAPPED: 1, Status.SHADOWED: 2, Status.IGNORED: 2}


class Fate(NamedTuple):
    path: str  # the skill's, before any change
    who: AgentOrSetup


@dataclass(frozen=True)
class Mended:
    changes: list[Change]
    held_back: list[tuple[Sequence[Change], str]]  # with what they would cost
    withdrawn: list[str]  # sentences on the skills that are no longer announced, as their front matter asks
    catalog: Catalog  # after the changes
    scan: Scan


def mend(snapshot: Snapshot, build: Callable[[Snapshot], Catalog]) -> Mended:
    """`build` makes the catalog in which the given snapshot takes this one's place."""

    def trial(changes: Sequence[Change]) -> _Trial:
        draft = Draft(snapshot.tree, changes)
        edited = replace(snapshot, tree=draft.tree)
        catalog = build(edited)
        return _Trial(draft, catalog, next(scan for scan in catalog.scans if scan.snapshot is edited))

    first = kept = whole = trial([])
    for _ in range(_MOST_ROUNDS):
        draft = whole.draft.edited(_edits(whole.catalog, whole.scan))
        if draft.changes == whole.draft.changes:
            break
        whole = trial(list(draft.changes.values()))

    held_back: list[tuple[Sequence[Change], str]] = []
    pending = [_groups(whole.draft)] if whole.draft.changes else []
    while pending:  # halve what costs a skill, until the change to blame is alone
        groups = pending.pop()
        changes = [*kept.draft.changes.values(), *(change for group in groups for change in group)]
        tried = whole if len(changes) == len(whole.draft.changes) else trial(changes)
        if not (loss := next(_losses(kept, tried), None)):
            kept = tried
        elif len(groups) == 1:
            held_back.append((groups[0], loss))
        else:
            pending += [groups[len(groups) // 2 :], groups[: len(groups) // 2]]
    return Mended(list(kept.draft.changes.values()), held_back, list(_withdrawn(first, kept)), kept.catalog, kept.scan)


@dataclass(frozen=True)
class _Trial:
    draft: Draft
    catalog: Catalog
    scan: Scan

    def statuses(self) -> dict[tuple[str, Fate], Status]:
        """In every source, since a setup may mount others beside this one."""
        before = {path: change.old for path, change in self.draft.changes.items()}
        return {
            (scan.label, Fate((scan is self.scan and before.get(path)) or path, who)): verdict.status
            for scan in self.catalog.scans
            for path, skill in (scan.skills | scan.excluded).items()
            for who, verdict in self.catalog.all_verdicts(scan, skill).items()
        }


def _edits(catalog: Catalog, scan: Scan) -> Iterator[tuple[str, Edit]]:
    for path, skill in scan.skills.items():
        accepted = {one.edit for one in skill.findings if skill.accepted(*one.words)}
        of_findings = [one.edit for one in skill.findings if not one.file]
        of_verdicts = [one.edit for one in catalog.all_verdicts(scan, skill).values() if not skill.accepted(one.status)]
        yield from ((path, edit) for edit in of_findings + of_verdicts if edit and edit not in accepted)
    for finding in scan.shipping.findings():
        if finding.edit and (manifest := scan.mount.tree.resolve(finding.file)):
            yield manifest, finding.edit


def _groups(draft: Draft) -> list[list[Change]]:
    """A file's changes stand or fall together. So do the new links of one folder: which to share is not our choice."""
    groups: dict[tuple[bool, str], list[Change]] = {}
    for change in draft.changes.values():
        is_link = change.mode == Mode.LINK and change.old in (None, change.path)
        groups.setdefault((is_link, parent(change.path) if is_link else change.path), []).append(change)
    return [groups[key] for key in sorted(groups)]


def _losses(before: _Trial, after: _Trial) -> Iterator[str]:
    old, new = before.statuses(), after.statuses()
    for (source, fate), status in old.items():
        now = new.get((source, fate), Status.IGNORED)
        if _LOST.get(now, 0) > _LOST.get(status, 0):
            yield f"`{fate.path}` would be {now} in {fate.who.title}"


def _withdrawn(before: _Trial, after: _Trial) -> Iterator[str]:
    old, agents = before.statuses(), dict[tuple[str, Status], list[str]]()
    for (source, fate), status in after.statuses().items():
        if status != Status.ANNOUNCED and old.get((source, fate)) == Status.ANNOUNCED:
            agents.setdefault((fate.path, status), []).append(fate.who.title)
    for (path, status), titles in agents.items():
        yield f"`{path}` will be {status} in {series(titles)}, as its front matter asks."
