"""What a change does to skills, and to what agents are told."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..agents import Verdict
from ..catalog import Scan
from ..catalog.gate import Breach
from ..skills.skill import Skill
from ..text import tokens


class Flag(NamedTuple):
    code: str
    message: str
    word: str = ""  # the gate word that it fires, if any
    path: str = ""  # the file that it is about, if not the skill's own
    line: int = 1


class FileChange(NamedTuple):
    name: str
    change: Literal["added", "removed", "modified"]
    diff: list[str]  # unified, without file headers
    note: str = ""  # why there is no diff
    is_bundled: bool = True


class Listener(NamedTuple):
    """An agent as it comes, or a setup of one."""

    agent: str
    title: str
    setup: str | None = None


class Move(NamedTuple):
    listener: Listener
    before: Verdict | None
    after: Verdict | None

    @property
    def states(self) -> tuple[str, str]:
        return _state(self.before), _state(self.after)

    @property
    def is_loss(self) -> bool:
        """The agent was told of it, the skill is still there, and now the agent is told less."""
        before, after = self.states
        return before != after and before in ("announced", "shortened") and after not in ("announced", "absent")


def _state(verdict: Verdict | None) -> str:
    return "absent" if verdict is None else "shortened" if verdict.shortened else verdict.status.value


@dataclass(frozen=True, eq=False)
class Change:
    kind: Literal["added", "removed", "modified", "renamed", "untouched"]
    scan: Scan  # the head's
    before: Skill | None
    after: Skill | None
    skill: Skill  # as it is after, or was before
    moves: list[Move]  # one for each listener
    flags: list[Flag]
    files: list[FileChange]
    words: list[tuple[str, str]]  # the description's diff: " ", "-" or "+", and some words
    owners: tuple[str, ...]  # by the base's CODEOWNERS

    def grouped_moves(self) -> dict[tuple[str, str], list[Move]]:
        """The changes of status, with the listeners that agree together."""
        groups: dict[tuple[str, str], list[Move]] = {}
        for move in self.moves:
            if move.states[0] != move.states[1]:
                groups.setdefault(move.states, []).append(move)
        return groups


class Growth(NamedTuple):
    label: str
    before: int
    after: int
    unit: str = "characters"

    def __str__(self) -> str:
        change = self.after - self.before
        estimate = f", an estimated {tokens(change):+,} tokens" if self.unit == "characters" else ""
        return f"{self.before:,} → {self.after:,} {self.unit} ({change:+,}{estimate})"


class TextChange(NamedTuple):
    growth: Growth
    diff: list[str]


@dataclass(frozen=True, eq=False)
class Review:
    base: str  # as it was given
    base_commit: str
    head: str
    head_commit: str | None
    changes: list[Change]
    announcements: list[TextChange]  # only those that changed
    sizes: list[Growth]
    other_files: int  # changed, and no part of any skill
    notices: list[str]
    breaches: list[Breach]  # of the chosen gate words

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.announcements or self.notices)

    def counts(self, kind: str = "skill") -> Counter[str]:
        return Counter(change.kind for change in self.changes if change.skill.kind == kind)
