"""`init`: a starter site, and the files that run it in CI."""

from .writer import write_starter

__all__ = ["write_starter"]
