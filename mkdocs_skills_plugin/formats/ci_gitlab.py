"""Results as a GitLab Code Quality report."""

from collections.abc import Sequence

from ..gate import GateResult
from ..rules import Severity
from ..text import encodable, one_line
from .ci_json import report_json

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor", Severity.NOTE: "info"}


def gitlab(results: Sequence[GateResult]) -> str:
    """The format cannot mark a result as accepted, so those are left out."""
    return report_json([_violation(result) for result in results if not result.accepted])


def _violation(result: GateResult) -> dict[str, object]:
    return {
        "check_name": result.code,
        "description": one_line(f"{result.name}: {result.text}"),
        "severity": "blocker" if result.fails else _SEVERITIES[result.severity],
        "fingerprint": result.fingerprint,
        "location": {"path": encodable(result.path), "lines": {"begin": result.line}},
    }
