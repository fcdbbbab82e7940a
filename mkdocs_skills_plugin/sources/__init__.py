"""Repositories and refs become snapshots. Nothing is checked out, and nothing is written to a user's repository."""

from .history import LastChange
from .reader import Sources
from .snapshot import ON_DISK, Snapshot

__all__ = ["ON_DISK", "LastChange", "Snapshot", "Sources"]
