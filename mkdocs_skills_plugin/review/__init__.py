"""Two catalogs become changes, flags and a gate result."""

from .accepts import without_added_accepts
from .build import build_review
from .file_diffs import FileChange
from .headline import headline
from .model import Change, Review
from .moves import Move, agents_of
from .setups import AllSources
from .sizes import Growth

__all__ = [
    "AllSources",
    "Change",
    "FileChange",
    "Growth",
    "Move",
    "Review",
    "agents_of",
    "build_review",
    "headline",
    "without_added_accepts",
]
