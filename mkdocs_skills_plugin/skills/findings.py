"""Something an author should know about a skill."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"  # an agent loses the skill, or part of it
    WARNING = "warning"
    NOTE = "note"  # a healthy skill may have these


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    message: str
    fix: str
    line: int = 1
    file: str = ""  # a bundled file's path in the skill; empty for the skill's own
