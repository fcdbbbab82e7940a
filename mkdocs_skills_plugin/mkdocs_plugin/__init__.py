"""The MkDocs plugin: a thin adapter, and the only part that imports MkDocs."""

from .hooks import SkillsPlugin

__all__ = ["SkillsPlugin"]
