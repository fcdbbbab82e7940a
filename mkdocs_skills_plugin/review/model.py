"""What a change does to skills, to what agents are told, and to what they can run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath
from typing import Literal, NamedTuple

from ..agents import Verdict
from ..catalog import AgentOrSetup, Scan
from ..gate import Breach, Concern, Result, breaches_in
from ..text import series, tokens
from .subject import Subject

_MANY = 3

Kind = Literal["added", "renamed", "modified", "removed", "untouched"]  # in the order in which they are shown


@dataclass(frozen=True, kw_only=True)
class FileChange:
    name: str  # in its subject
    change: Literal["added", "removed", "modified", "renamed"]
    path: str
    previous_name: str | None  # None if it is new
    diff: list[str]  # unified, without file headers
    note: str  # why there is no diff, or what the diff cannot show
    is_bundled: bool  # false for a skill's own file
    is_edited: bool  # false if it was only renamed

    @property
    def phrase(self) -> str:
        return f"renamed from {self.previous_name}" if self.change == "renamed" else self.change

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Each line of the diff, with the number of that line, or else of the next, in the new file."""
        number = 1
        for line in self.diff:
            if line.startswith("@@"):
                number = int(line.split()[2])
            yield number, line
            if line.startswith((" ", "+")):
                number += 1

    @property
    def first_line(self) -> int:
        """The first that changed."""
        return next((number for number, line in self.numbered() if line.startswith(("+", "-"))), 1)


class Move(NamedTuple):
    who: AgentOrSetup
    before: Verdict | None
    after: Verdict | None
    is_swap: bool = False  # it is capped or shadowed, but no more skills are than before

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
    def is_loss(self) -> bool:
        """The agent was told of it, the skill is still there, and now the agent is told less."""
        before, after = self.states
        return before != after and before in ("announced", "shortened") and after not in ("announced", "absent")

    @property
    def is_worse(self) -> bool:
        if not self.after or self.is_swap:
            return False
        was = self.before and self.before.is_problem and self.before.status
        return (self.after.is_problem and self.after.status != was) or (self.is_loss and self.after.shortened)

    @property
    def is_newly_rejected(self) -> bool:
        return bool(self.after and self.after.rejected_at) and not (self.before and self.before.rejected_at)

    @property
    def is_uncertain(self) -> bool:
        return bool(self.after and self.after.uncertain)


def _state(verdict: Verdict | None) -> str:
    return "absent" if verdict is None else "shortened" if verdict.shortened else verdict.status.value


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    kind: Kind
    scan: Scan  # the head's
    before: Subject | None
    after: Subject | None
    subject: Subject  # as it is after, or was before
    moves: list[Move]  # one for each agent and setup
    flags: list[Concern]
    problems: list[Concern]  # the verdicts and findings that are new
    files: list[FileChange]
    words: list[tuple[str, str]]  # the description's diff: " ", "-" or "+", and some words
    owners: tuple[str, ...]  # by the base's CODEOWNERS
    results: list[Result]
    is_elsewhere: bool  # in another repository, which a setup mounts

    @property
    def source(self) -> str:
        return self.scan.snapshot.source

    @property
    def previous_path(self) -> str | None:
        return self.before.path if self.before and self.kind == "renamed" else None

    @property
    def place(self) -> str:
        """Its path, with whatever that leaves unsaid."""
        subject = self.subject
        if subject.skill:
            return f"{subject.path} in {self.source}" if self.is_elsewhere else subject.path
        return subject.noun if subject.name == subject.path else f"{subject.noun}, {subject.path}"

    def where(self, concern: Concern) -> str:
        """A file by its name in the subject, if it has one, and a line."""
        names = (name for name, file in self.subject.files.items() if file.path == concern.path)
        return f"{next(names, concern.path)}:{concern.line}"

    def grouped_moves(self) -> dict[tuple[str, str], list[Move]]:
        """The changes of status, with the agents that agree together. A new skill of a plugin is ignored here by design."""
        groups: dict[tuple[str, str], list[Move]] = {}
        for move in self.moves if self.after else ():
            if move.states[0] != move.states[1] and (move.before or not (move.after and move.after.is_shipped)):
                groups.setdefault(move.states, []).append(move)
        return groups

    def move_phrases(self) -> list[str]:
        return [
            f"{'' if before == 'absent' else before + ' → '}{after} in {agents_of(moves)}"
            for (before, after), moves in self.grouped_moves().items()
        ]


def agents_of(moves: list[Move]) -> str:
    return series([move.who.title + (" (uncertain)" if move.is_uncertain else "") for move in moves])


class Budget(NamedTuple):
    """What the whole listing would take, as `scan` gives it."""

    before: int
    after: int
    limit: int | None
    unit: str


class Growth(NamedTuple):
    label: str
    before: int
    after: int
    unit: str = "characters"
    budget: Budget | None = None  # of an announcement

    def __str__(self) -> str:
        change = self.after - self.before
        estimate = f"; estimated tokens {tokens(change):+,}" if self.unit == "characters" else ""
        size = f"{self.before:,} → {self.after:,} {self.unit} ({change:+,}{estimate})"
        if not self.budget:
            return size
        before, after, limit, unit = self.budget
        if (before, after, unit) == (self.before, self.after, self.unit):
            return size + (f", of {limit:,}" if limit else "")
        return f"{before:,} → {after:,}{f' of {limit:,}' if limit else ''} {unit}. The text sent: {size}"


class TextChange(NamedTuple):
    growth: Growth
    diff: list[str]


class Unreviewed(NamedTuple):
    """Changed files that belong to no subject, from the repository's root."""

    paths: list[str]
    notable: list[str]  # those that may matter to an agent: its other files, and submodules


@dataclass(frozen=True, eq=False, kw_only=True)
class Review:
    base: str  # as it was given
    base_commit: str
    head_commit: str | None
    changes: list[Change]
    announcements: list[TextChange]  # only those that changed
    sizes: list[Growth]
    unreviewed: Unreviewed
    notices: list[str]  # on what could not be read

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.announcements or self.notices)

    @property
    def results(self) -> list[Result]:
        """Of what the change introduced."""
        return [result for change in self.changes for result in change.results]

    @property
    def breaches(self) -> list[Breach]:
        return breaches_in(self.results)

    @property
    def growths(self) -> list[Growth]:
        return [*(text.growth for text in self.announcements), *self.sizes]

    @property
    def gravest_first(self) -> list[Change]:
        """Losses, then whatever has a flag or a problem."""
        return sorted(
            self.changes,
            key=lambda one: (not any(move.is_loss for move in one.moves), not (self.flags_of(one) or one.problems)),
        )

    @property
    def moved(self) -> list[Change]:
        """The skills that are on both sides, and whose status changed."""
        return [change for change in self.changes if change.before and change.grouped_moves()]

    @cached_property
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
        owners, folder = unowned[0].scan.owners, commonpath([change.subject.path for change in unowned])
        return f"{len(unowned):,} of these have no owner in the base. Add `{owners.line_for(folder)}` to {owners.file}."

    def flags_of(self, change: Change) -> list[Concern]:
        return [flag for flag in change.flags if flag.code != "unowned" or change.owners or not self.ownership]
