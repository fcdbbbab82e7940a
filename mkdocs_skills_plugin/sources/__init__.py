"""Repositories and refs become snapshots. Nothing is checked out, and nothing is written to a user's repository."""

from .committed import committed_tree
from .location import locate
from .reader import Sources
from .snapshot import ON_DISK, STAGED, Snapshot

__all__ = ["ON_DISK", "STAGED", "Snapshot", "Sources", "committed_tree", "locate"]
