"""`init`: a starter site, and the files that run it in CI."""

from .hosts import HOSTS
from .writer import write_starter

__all__ = ["HOSTS", "write_starter"]
