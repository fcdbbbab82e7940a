"""Paths in a tree are relative and use `/` on every system. The root is the empty path."""

import posixpath
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def tidy(path: str) -> str:
    """A relative path in the form that trees use."""
    normal = posixpath.normpath(path)
    return "" if normal == "." else normal


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(path: str) -> Iterator[str]:
    """The path itself, then each folder above it, ending with the root."""
    while path:
        yield path
        path = parent(path)
    yield ""


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def decode_path(data: bytes) -> str:
    """As `os.fsdecode`, except that on Windows too it takes any bytes."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def matches_globs(names: Sequence[str], globs: Iterable[str]) -> bool:
    """One glob for each name of a path, or `**` for any number. Every way is followed at once, so nothing backtracks."""
    reached = {0}  # how many of the names the globs so far can have used
    for glob in globs:
        if glob == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], glob)}):
            return False
    return len(names) in reached
