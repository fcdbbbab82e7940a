"""The checks that give a skill, a plugin or a marketplace its findings."""

from .checks import lint_skills
from .plugins import lint_marketplace, lint_plugin
from .subject import Judged

__all__ = ["Judged", "lint_marketplace", "lint_plugin", "lint_skills"]
