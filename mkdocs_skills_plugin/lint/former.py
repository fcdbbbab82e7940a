# mypy: allow-untyped-defs
"""The former entry points, until the catalog calls `lint_skills`."""

from types import SimpleNamespace

from . import subject
from .checks import _findings as lint
from .patterns import Files
from .similar import Similar

__all__ = ["Located", "Namesakes", "Subject", "lint"]
Namesakes = subject.Namesakes


def Located(source, ref, skill):
    return SimpleNamespace(mount=SimpleNamespace(source=source), ref=ref, skill=skill)


def Subject(skill, mount, ref, verdicts, others, namesakes):
    return subject.Subject(skill, mount, ref, verdicts, others, [], namesakes, Similar({}), Files, True)
