"""A change to a repository that mends one fault."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Edit:
    path: str
    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def preview(self) -> list[str]:
        """As the lines of a diff, for a page or a review."""
        return [*(f"-{line}" for line in self.old), *(f"+{line}" for line in self.new)]
