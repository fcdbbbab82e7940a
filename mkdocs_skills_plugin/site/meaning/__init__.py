"""`search_model`: vectors that let the index's filter find a skill by what a task means. The model runs only in the build."""

from .vectors import Meanings

__all__ = ["Meanings"]
