"""One source at the base and at the head becomes a list of changed skills."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..agents import Status, Verdict
from ..catalog import AgentOrSetup, Catalog, Scan
from ..gate import Concern, skill_concerns
from ..skills.skill import Skill
from ..tree import is_within
from . import flags
from .diffs import Version, file_changes, word_diff
from .model import Change, FileChange, Flag, Kind, Move
from .problems import problems

_ALIKE = 0.6
_MOST_PAIRS = 20_000


class Side(NamedTuple):
    catalog: Catalog
    scan: Scan

    def verdicts(self, skill: Skill | None) -> dict[AgentOrSetup, Verdict]:
        return self.catalog.all_verdicts(self.scan, skill) if skill else {}

    def skills(self) -> dict[str, Skill]:
        """`exclude` cannot take a skill out of a review while an agent is told of it."""
        return self.scan.skills | {
            path: skill
            for path, skill in self.scan.excluded.items()
            if any(verdict.status != Status.IGNORED for verdict in self.verdicts(skill).values())
        }

    def version(self, skill: Skill | None) -> Version | None:
        return Version(self.scan.mount.tree, skill) if skill else None


def changes(base: Side, head: Side) -> Iterator[tuple[Change, list[Concern]]]:
    """Each with the breaches, of any gate word, that it introduced."""
    for before, after in _pairs(base.skills(), head.skills()):
        if change := _change(base, head, before, after):
            yield change, list(_introduced(base, head, change))


def _pairs(old: dict[str, Skill], new: dict[str, Skill]) -> list[tuple[Skill | None, Skill | None]]:
    """By path, then by name or likeness."""
    gone = {skill: _lines(skill) for path, skill in old.items() if path not in new}
    come = {skill: _lines(skill) for path, skill in new.items() if path not in old}
    if len(gone) * len(come) <= _MOST_PAIRS:
        rivals = [(one, other) for one in gone for other in come if one.kind == other.kind]
    else:  # a whole folder moved
        by_name = {skill.name: skill for skill in gone}
        rivals = [(by_name[skill.name], skill) for skill in come if skill.name in by_name]
    scores = {
        (one, other): 2 * len(gone[one] & come[other]) / (len(gone[one]) + len(come[other]) or 1)
        + (one.name == other.name) * _ALIKE
        for one, other in rivals
    }
    earlier = dict(old)
    for (before, after), score in sorted(scores.items(), key=lambda item: -item[1]):
        if score >= _ALIKE and before in gone and after.path not in earlier:
            earlier[after.path] = before
            del gone[before]
    return [*((earlier.get(path), skill) for path, skill in sorted(new.items())), *((skill, None) for skill in gone)]


def _lines(skill: Skill) -> set[str]:
    return set(re.findall(r"\S.*", skill.document.text)) - {"---"}


def _change(base: Side, head: Side, before: Skill | None, after: Skill | None) -> Change | None:
    skill, old, new = after or before, base.version(before), head.version(after)
    assert skill
    were, are = base.verdicts(before), head.verdicts(after)
    moves = [Move(who, were.get(who), are.get(who)) for who in are or were]
    files = file_changes(old, new)
    kind = _kind(old, new, files)
    found: list[Flag] = []
    if new and (kind != "untouched" or any(move.is_news for move in moves)):
        # What no agent loaded may never have been looked at, so all of it is new.
        known, changed = (None, file_changes(None, new)) if _starts_to_load(moves) else (old, files)
        found += flags.reach(known, new, changed, moves)
        found += flags.hidden_text(known.skill if known else None, new.skill, changed)
        found += flags.not_reviewed(new.skill) if kind != "untouched" or not known else ()
    found += flags.unowned(before, after, base.scan.owners, kind != "untouched") if after else ()
    if kind == "untouched" and not found and not any(move.is_news or move.is_new_problem for move in moves):
        return None
    is_reworded = before and after and before.description != after.description
    words = word_diff(before.description, skill.description) if before and is_reworded else []
    wrong = list(problems(before, after, moves)) if after else []
    return Change(
        kind, head.scan, before, after, skill, moves, found, wrong, files, words, base.scan.owners.of(skill.path)
    )


def _kind(old: Version | None, new: Version | None, files: list[FileChange]) -> Kind:
    if not old or not new:
        return "added" if new else "removed"
    if old.skill.path != new.skill.path:
        return "renamed"
    is_edited = files or flags.symlinks(old) != flags.symlinks(new) or _differs_unread(old, new)
    return "modified" if is_edited else "untouched"


def _differs_unread(old: Version, new: Version) -> bool:
    """In files that a limit kept from being read."""
    if all(side.skill.is_whole and side.skill.document.digest for side in (old, new)):
        return False
    was, now = (
        {path: node.id for path, node in tree.nodes.items() if is_within(path, skill.place)}
        for tree, skill in (old, new)
    )
    return was != now


def _starts_to_load(moves: list[Move]) -> bool:
    return {move.states[0] for move in moves} == {"ignored"} and bool(
        {move.states[1] for move in moves} - {"ignored", "absent"}
    )


def _introduced(base: Side, head: Side, change: Change) -> Iterator[Concern]:
    if not (skill := change.after):
        return
    known = {(one.code, one.key) for one in skill_concerns(*base, change.before)} if change.before else set()
    for one in skill_concerns(*head, skill):
        if (one.code, one.key) not in known and one.code not in ("hidden-text", "unowned"):  # those are flags
            yield one
    for flag in change.flags:
        yield Concern(
            code=flag.code, message=flag.message, path=flag.path or skill.path, line=flag.line, words=flag.fires
        )
    if not change.before:
        yield Concern(code="added", message=f"A new {skill.kind}, `{skill.name}`.", path=skill.path, words=("added",))
    elif _starts_to_load(change.moves):
        message = f"No agent loaded `{skill.name}` before. Now one does."
        yield Concern(code="added", message=message, path=skill.path, words=("added",))
