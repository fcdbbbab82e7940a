"""Two catalogs become changes, flags and a gate result."""

from .build import build_review
from .headline import headline
from .model import Change, FileChange, Growth, Move, Review, agents_of
from .setups import AllSources

__all__ = ["AllSources", "Change", "FileChange", "Growth", "Move", "Review", "agents_of", "build_review", "headline"]
