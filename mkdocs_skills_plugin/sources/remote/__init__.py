"""Sources at a git URL: they are fetched into a cache of clones, and read from there."""

from .cache import CloneCache
from .reader import Needed, RemoteReader

__all__ = ["CloneCache", "Needed", "RemoteReader"]
