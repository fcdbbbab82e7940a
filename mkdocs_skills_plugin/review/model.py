"""What a change does to skills, to what agents are told, and to what they can run."""

from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath
from typing import Literal

from ..catalog import Scan
from ..gate import Breach, Concern, GateResult, breaches_in
from ..tree import join
from .file_diffs import FileChange
from .moves import Move, agents_of
from .sizes import Growth, TextChange
from .subjects.subject import ReviewSubject
from .unreviewed import Unreviewed

_MANY = 3

Kind = Literal["added", "renamed", "modified", "removed", "untouched"]  # in the order in which they are shown


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    kind: Kind
    scan: Scan  # the head's
    before: ReviewSubject | None
    after: ReviewSubject | None
    subject: ReviewSubject  # as it is after, or was before
    moves: list[Move]  # one for each agent and setup
    flags: list[Concern]
    problems: list[Concern]  # the verdicts and findings that are new
    files: list[FileChange]
    whole_files: list[FileChange]  # all of them, as if new, where no agent loaded it before
    words: list[tuple[str, str]]  # the description's diff: " ", "-" or "+", and some words
    owners: tuple[str, ...]  # by the base's CODEOWNERS
    results: list[GateResult]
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

    @property
    def paths(self) -> list[str]:
        """Of the files that it covers, from the root of the repository under review."""
        sides = () if self.is_elsewhere else filter(None, (self.before, self.after))
        return [join(self.scan.snapshot.root, path) for subject in sides for path in subject.paths]

    def where(self, concern: Concern) -> str:
        """A file by its name in the subject, if it has one, and a line."""
        if concern.path == self.subject.name:
            return f"line {concern.line}"
        names = (name for name, file in self.subject.files.items() if file.path == concern.path)
        return f"{next(names, concern.path)}:{concern.line}"

    def grouped_moves(self) -> dict[tuple[str, str], list[Move]]:
        """The changes of status, with the agents that agree together. A new skill of a plugin is ignored here by design."""
        groups: dict[tuple[str, str], list[Move]] = {}
        for move in self.moves if self.after else ():
            is_new_and_shipped = not move.before and move.after and move.after.is_shipped
            if move.changes_state and not is_new_and_shipped:
                groups.setdefault(move.states, []).append(move)
        return groups

    def move_phrases(self) -> list[str]:
        return [
            f"{'' if before == 'absent' else before + ' → '}{after} in {agents_of(moves)}"
            for (before, after), moves in self.grouped_moves().items()
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Review:
    base: str  # as it was given
    base_commit: str
    head_commit: str | None
    changes: list[Change]
    announcements: list[TextChange]  # only those that changed
    sizes: list[Growth]
    unreviewed: Unreviewed
    unread: list[str]  # a sentence for each new place where skills could be, and which was not read
    skipped_setups: list[str]  # a sentence for each
    expects_owners: bool  # the base has a CODEOWNERS, or `unowned` is gated

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.announcements or self.unread)

    @property
    def notices(self) -> list[str]:
        return [*self.skipped_setups, *self.unread]

    @property
    def results(self) -> list[GateResult]:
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
        flagged_first = sorted(self.changes, key=lambda one: not (self.flags_of(one) or one.problems))
        return sorted(flagged_first, key=lambda one: not any(move.is_loss for move in one.moves))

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
        if len(unowned) <= _MANY or not self.expects_owners:
            return ""
        owners, folder = unowned[0].scan.owners, commonpath([change.subject.path for change in unowned])
        return f"{len(unowned):,} of these have no owner in the base. Add `{owners.line_for(folder)}` to {owners.file}."

    def flags_of(self, change: Change) -> list[Concern]:
        """Those to show beside it."""
        if change.owners or (self.expects_owners and not self.ownership):
            return change.flags
        return [flag for flag in change.flags if flag.code != "unowned"]
