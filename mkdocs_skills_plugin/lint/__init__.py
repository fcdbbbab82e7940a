"""The checks that give a skill, a plugin or a marketplace its findings."""

from .checks import lint_skills
from .former import Located, Namesakes, Subject, lint
from .plugins import lint_marketplace, lint_plugin
from .subject import Judged

__all__ = ["Judged", "Located", "Namesakes", "Subject", "lint", "lint_marketplace", "lint_plugin", "lint_skills"]
