"""One source at the base and at the head becomes a list of changed skills."""

from collections.abc import Iterator
from typing import NamedTuple

from ..agents import Announcement, Status, Verdict
from ..catalog import Catalog, Scan
from ..catalog.gate import Breach, skill_breaches
from ..skills.skill import Skill
from ..tree import is_within
from .diffs import Version, file_changes, similarity, word_diff
from .flags import hidden_text, reach, symlinks
from .model import Change, Flag, Listener, Move

_ALIKE = 0.6
_MOST_PAIRS = 20_000


class Side(NamedTuple):
    catalog: Catalog
    scan: Scan

    def announcements(self) -> dict[Listener, Announcement]:
        return {Listener(agent.id, agent.title): told for agent, told in self.scan.announcements.items()} | {
            Listener(setup.agent.id, f"setup {setup.name}", setup.name): setup.announcement
            for setup in self.catalog.setups
            if self.scan in setup.mounts.values()
        }

    def verdicts(self, skill: Skill | None) -> dict[Listener, Verdict | None]:
        return {
            who: told.verdict(self.scan.mount.tree, skill.path) if skill else None
            for who, told in self.announcements().items()
        }

    def skills(self) -> dict[str, Skill]:
        """`exclude` cannot take a skill out of a review while an agent is told of it."""
        return self.scan.skills | {
            path: skill
            for path, skill in self.scan.excluded.items()
            if any(verdict and verdict.status != Status.IGNORED for verdict in self.verdicts(skill).values())
        }

    def version(self, skill: Skill | None) -> Version | None:
        return Version(self.scan.mount.tree, skill) if skill else None


def changes(base: Side, head: Side) -> Iterator[tuple[Change, list[Breach]]]:
    """Each with the breaches, of any gate word, that it introduced."""
    for before, after in _pairs(base.skills(), head.skills()):
        if change := _change(base, head, before, after):
            yield change, list(_introduced(base, head, change))


def _pairs(old: dict[str, Skill], new: dict[str, Skill]) -> list[tuple[Skill | None, Skill | None]]:
    gone = [skill for path, skill in old.items() if path not in new]
    come = [skill for path, skill in new.items() if path not in old]
    earlier = dict(old)
    if len(gone) * len(come) <= _MOST_PAIRS:
        scores = [
            (similarity(a, b) + (a.name == b.name) * _ALIKE, a, b) for a in gone for b in come if a.kind == b.kind
        ]
    else:  # a whole folder moved
        by_name = {skill.name: skill for skill in gone}
        scores = [(1, by_name[skill.name], skill) for skill in come if skill.name in by_name]
    unclaimed = dict.fromkeys(gone)
    for score, before, after in sorted(scores, key=lambda one: -one[0]):
        if score >= _ALIKE and before in unclaimed and after.path not in earlier:
            earlier[after.path] = before
            del unclaimed[before]
    return [
        *((earlier.get(path), skill) for path, skill in sorted(new.items())),
        *((skill, None) for skill in unclaimed),
    ]


def _change(base: Side, head: Side, before: Skill | None, after: Skill | None) -> Change | None:
    skill, old, new = after or before, base.version(before), head.version(after)
    assert skill
    were, are = base.verdicts(before), head.verdicts(after)
    moves = [Move(listener, were[listener], are[listener]) for listener in are]
    files = list(file_changes(old, new))
    is_edited = bool(files or not (old and new) or old.skill.path != skill.path or _differs_unread(old, new))
    is_told_otherwise = any(
        m.states[0] != m.states[1] or (m.before and m.after and m.before.line != m.after.line) for m in moves
    )
    lost_owner = bool(before and after and before.owners and not after.owners)
    if not (is_edited or is_told_otherwise or lost_owner):
        return None
    flags = [*reach(old, new, files, moves, is_edited), *hidden_text(before, new.skill)] if new else []
    owners = base.scan.owners.of(skill.path)
    if after and (lost_owner or (is_edited and not owners)):
        is_new = lost_owner or not before or bool(before.owners)
        message = f"{'The change removes its owner' if lost_owner else 'No owner'}. Add `{base.scan.owners.line_for(skill.place)}` to {base.scan.owners.file}."
        flags.append(Flag("unowned", message, "unowned" if is_new else ""))
    if before and after:
        is_reworded = before.description != after.description
        words = word_diff(before.description, after.description) if is_reworded else []
        kind = "renamed" if before.path != after.path else "modified" if is_edited else "untouched"
        return Change(kind, head.scan, before, after, skill, moves, flags, files, words, owners)  # type: ignore[arg-type]
    return Change("added" if after else "removed", head.scan, before, after, skill, moves, flags, files, [], owners)


def _differs_unread(old: Version, new: Version) -> bool:
    """In its links, or in files that a limit kept from being read."""
    if symlinks(old) != symlinks(new):
        return True
    if all(side.skill.is_whole and side.skill.document.digest for side in (old, new)):
        return False
    was, now = (
        {path: node.id for path, node in tree.nodes.items() if is_within(path, skill.place)}
        for tree, skill in (old, new)
    )
    return was != now


def _introduced(base: Side, head: Side, change: Change) -> Iterator[Breach]:
    if not (skill := change.after):
        return
    label = head.scan.snapshot.source
    known = {(one.word, one.key) for one in skill_breaches(*base, change.before)} if change.before else set()
    for breach in skill_breaches(*head, skill):
        if (breach.word, breach.key) not in known and breach.word not in ("hidden-text", "unowned"):  # those are flags
            yield breach._replace(source=label)
    yield from (Breach(flag.word, label, skill.path, flag.message) for flag in change.flags if flag.word)
    if not change.before:
        yield Breach("added", label, skill.path, f"A new {skill.kind}, `{skill.name}`.")
    elif all(move.states[0] == "ignored" for move in change.moves) and change.grouped_moves():
        yield Breach("added", label, skill.path, f"No agent loaded `{skill.name}` before. Now one does.")
