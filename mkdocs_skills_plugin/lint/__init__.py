"""The checks that give a skill its findings."""

from .checks import lint
from .subject import Located, Namesakes, Subject

__all__ = ["Located", "Namesakes", "Subject", "lint"]
