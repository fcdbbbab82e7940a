"""The checks that give a skill, a plugin or a marketplace its findings."""

from .checks import lint
from .plugins import lint_marketplace, lint_plugin
from .subject import Located, Namesakes, Subject

__all__ = ["Located", "Namesakes", "Subject", "lint", "lint_marketplace", "lint_plugin"]
