"""A flag, and what a check may look at."""

from dataclasses import dataclass
from typing import NamedTuple

from ..file_diffs import FileChange
from ..moves import Move
from ..side import Side
from ..subjects.subject import ReviewSubject

MOST_OF_A_KIND = 50  # flags of one code in one file


class Flag(NamedTuple):
    code: str
    message: str  # with no full stop
    path: str
    line: int = 1
    quotes: tuple[str, ...] = ()  # the file's own text, kept apart because it may not be published
    gates: bool = True

    @property
    def words(self) -> tuple[str, ...]:
        if self.code == "not-reviewed":
            return "reach", "hidden-text"  # it may hold anything
        return (self.code,) if self.code in ("hidden-text", "unowned") else ("reach",)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    base: Side
    head: Side
    before: ReviewSubject | None
    after: ReviewSubject
    files: list[FileChange]
    moves: list[Move]
    is_edited: bool
    is_newly_loaded: bool

    @property
    def known(self) -> ReviewSubject | None:
        """What no agent loaded may never have been looked at, so all of it is new."""
        return None if self.is_newly_loaded else self.before

    @property
    def checked(self) -> list[FileChange]:
        """The new and changed files that an agent may read or run."""
        return [file for file in self.files if file.change != "removed" and self.after.files[file.name].is_checked]


def line_of(text: str, *parts: str) -> int:
    """Where the last of some strings stands, each sought after the one before. One that is missing is passed over."""
    offset = 0
    for part in parts:
        offset = max(offset, text.find(part, offset))
    return text.count("\n", 0, offset) + 1
