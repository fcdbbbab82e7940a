"""What a change does to skills, and to what agents are told."""

from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath
from typing import Literal, NamedTuple

from ..agents import Verdict
from ..catalog import AgentOrSetup, Scan
from ..gate import Breach, Result, breaches_in
from ..skills.skill import Skill
from ..text import series, tokens

_MANY = 3

Kind = Literal["added", "renamed", "modified", "removed", "untouched"]  # in the order in which they are shown


class Flag(NamedTuple):
    code: str
    message: str
    fires: tuple[str, ...] = ()  # gate words
    path: str = ""  # the file that it is about, if not the skill's own
    line: int = 1


class FileChange(NamedTuple):
    name: str
    change: Literal["added", "removed", "modified"]
    diff: list[str]  # unified, without file headers
    note: str = ""  # why there is no diff
    is_bundled: bool = True


class Move(NamedTuple):
    who: AgentOrSetup
    before: Verdict | None
    after: Verdict | None

    @property
    def states(self) -> tuple[str, str]:
        return _state(self.before), _state(self.after)

    @property
    def is_news(self) -> bool:
        """The agent is told something else of the skill."""
        return self.states[0] != self.states[1] or bool(
            self.before and self.after and self.before.line != self.after.line
        )

    @property
    def is_new_problem(self) -> bool:
        was = self.before and self.before.is_problem and self.before.status
        return bool(self.after and self.after.is_problem and self.after.status != was)

    @property
    def is_loss(self) -> bool:
        """The agent was told of it, the skill is still there, and now the agent is told less."""
        before, after = self.states
        return before != after and before in ("announced", "shortened") and after not in ("announced", "absent")


def _state(verdict: Verdict | None) -> str:
    return "absent" if verdict is None else "shortened" if verdict.shortened else verdict.status.value


@dataclass(frozen=True, eq=False)
class Change:
    kind: Kind
    scan: Scan  # the head's
    before: Skill | None
    after: Skill | None
    skill: Skill  # as it is after, or was before
    moves: list[Move]  # one for each who
    flags: list[Flag]
    problems: list[Flag]  # verdicts and findings that are new
    files: list[FileChange]
    words: list[tuple[str, str]]  # the description's diff: " ", "-" or "+", and some words
    owners: tuple[str, ...]  # by the base's CODEOWNERS

    def grouped_moves(self) -> dict[tuple[str, str], list[Move]]:
        """The changes of status, with the agents that agree together."""
        groups: dict[tuple[str, str], list[Move]] = {}
        for move in self.moves:
            if move.states[0] != move.states[1]:
                groups.setdefault(move.states, []).append(move)
        return groups

    def move_phrases(self) -> list[str]:
        return [
            f"{'' if before == 'absent' else before + ' → '}{after} in {series([move.who.title for move in moves])}"
            for (before, after), moves in (self.grouped_moves().items() if self.after else ())
        ]


class Growth(NamedTuple):
    label: str
    before: int
    after: int
    unit: str = "characters"

    def __str__(self) -> str:
        change = self.after - self.before
        estimate = f"; estimated tokens {tokens(change):+,}" if self.unit == "characters" else ""
        return f"{self.before:,} → {self.after:,} {self.unit} ({change:+,}{estimate})"


class TextChange(NamedTuple):
    growth: Growth
    diff: list[str]


@dataclass(frozen=True, eq=False)
class Review:
    base: str  # as it was given
    base_commit: str
    head_commit: str | None
    changes: list[Change]
    announcements: list[TextChange]  # only those that changed
    sizes: list[Growth]
    other_files: int  # changed, and no part of any skill
    notices: list[str]
    results: list[Result]  # of what the change introduced

    @property
    def breaches(self) -> list[Breach]:
        return breaches_in(self.results)

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.announcements or self.notices)

    @property
    def moved(self) -> list[Change]:
        """The skills that are on both sides, and whose status changed."""
        return [change for change in self.changes if change.before and change.after and change.grouped_moves()]

    @property
    def edited(self) -> list[Change]:
        return [
            change
            for change in self.changes
            if change.kind != "untouched" or change.flags or (change.problems and not change.grouped_moves())
        ]

    @cached_property
    def ownership(self) -> str:
        """One sentence for many skills without an owner, whose own flags would bury the others."""
        unowned = [one for one in self.changes if not one.owners and any(flag.code == "unowned" for flag in one.flags)]
        if len(unowned) <= _MANY:
            return ""
        owners, folder = unowned[0].scan.owners, commonpath([change.skill.place for change in unowned])
        return f"{len(unowned):,} of these have no owner in the base. Add `{owners.line_for(folder)}` to {owners.file}."

    def flags_of(self, change: Change) -> list[Flag]:
        return [flag for flag in change.flags if flag.code != "unowned" or change.owners or not self.ownership]
