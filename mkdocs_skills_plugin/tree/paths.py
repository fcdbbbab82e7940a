"""Paths in a tree are relative and use `/` on every system. The root is the empty path."""

import posixpath
import sys
from collections.abc import Iterator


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
