"""The files of a repository at one moment, wherever their bytes are kept."""

from .folder import Folder
from .node import Mode, Node, Store
from .paths import ancestors, basename, decode_path, is_within, join, matches_globs, parent, tidy
from .tree import Tree
from .views import Nodes

__all__ = [
    "Folder",
    "Mode",
    "Node",
    "Nodes",
    "Store",
    "Tree",
    "ancestors",
    "basename",
    "decode_path",
    "is_within",
    "join",
    "matches_globs",
    "parent",
    "tidy",
]
