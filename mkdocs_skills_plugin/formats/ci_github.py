"""Results as GitHub annotations."""

from collections.abc import Sequence

from ..gate import GateResult
from ..rules import Severity
from ..text import one_line, reveal


def annotations(results: Sequence[GateResult]) -> str:
    """GitHub shows only the first ten of a level, so the gravest come first, and errors are kept for the gate."""
    shown = [result for result in results if not result.accepted]
    shown.sort(key=lambda result: list(Severity).index(result.severity))
    return "".join(
        annotation(_level(one), one.text, file=one.path, line=str(one.line), title=f"{one.name}: {one.code}")
        for one in shown
    )


def annotation(level: str, message: str, **properties: str) -> str:
    """One line, with its line end."""
    pairs = (f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{_escaped(one_line(message))}\n"


def _level(result: GateResult) -> str:
    if result.fails:
        return "error"
    return "notice" if result.severity == Severity.NOTE else "warning"


def _escaped(text: str) -> str:
    return reveal(text).replace("%", "%25").replace("\n", "%0A")
