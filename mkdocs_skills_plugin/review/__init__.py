"""Two catalogs become changes, flags and a gate result."""

from .build import build_review
from .headline import headline
from .model import Change, Flag, Review

__all__ = ["Change", "Flag", "Review", "build_review", "headline"]
