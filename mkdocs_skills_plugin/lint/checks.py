"""Every check, in order. To add one, write a function, list it here, and give its rule a row in `rules.py`."""

from ..rules import Finding, Severity
from . import agents, files, names, spec
from .subject import Subject

CHECKS = (
    files.unparsed,
    spec.specification,
    files.hidden_text,
    files.broken_links,
    files.left_out,
    agents.reported_by_agents,
    agents.manual_elsewhere,
    agents.not_loaded,
    names.name_clash,
)
_GRAVEST_FIRST = list(Severity)


def lint(subject: Subject) -> tuple[Finding, ...]:
    found = dict.fromkeys(finding for check in CHECKS for finding in check(subject))
    return tuple(sorted(found, key=lambda one: (_GRAVEST_FIRST.index(one.severity), one.file, one.line)))
