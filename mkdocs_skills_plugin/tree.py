"""A read-only tree of files whose links resolve inside it, never out of it."""

import os
import posixpath
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol

from .limits import Limits, OverLimit


class Mode(StrEnum):
    FILE = "100644"
    EXECUTABLE = "100755"
    LINK = "120000"
    SUBMODULE = "160000"


class Node(NamedTuple):
    mode: Mode
    id: str  # git's object id; empty for a file on disk that is not committed as it now is
    location: str  # the path from the top of the repository


class Store(Protocol):
    """Where the bytes of a tree are kept."""

    def size(self, node: Node) -> int: ...
    def read(self, node: Node) -> bytes: ...
    def digest(self, node: Node) -> str: ...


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


class Tree:
    """Paths are relative and use `/`; the root is the empty path. Any path may pass through links."""

    def __init__(self, nodes: Mapping[str, Node], store: Store, limits: Limits) -> None:
        self.nodes, self.store, self.limits = nodes, store, limits
        self.folders: dict[str, list[str]] = {"": []}
        self._resolved: dict[str, str | None] = {}
        for path in nodes:
            known = False
            while not known:
                path, _, name = path.rpartition("/")
                known = path in self.folders
                self.folders.setdefault(path, []).append(name)

    def under(self, root: str) -> "Tree":
        """The tree that has this real folder as its root."""
        if not root:
            return self
        inside = {path[len(root) + 1 :]: node for path, node in self.nodes.items() if path.startswith(root + "/")}
        return Tree(inside, self.store, self.limits)

    def resolve(self, path: str) -> str | None:
        """The real path, or None if there is nothing there, or the way leaves the tree or loops."""
        node = self.nodes.get(path)
        if path in self.folders or (node and node.mode != Mode.LINK):
            return path
        if path not in self._resolved:
            self._resolved[path] = self._follow(path)
        return self._resolved[path]

    def _follow(self, path: str) -> str | None:
        here, pending, hops = "", path.split("/")[::-1], 0
        while pending:
            name = pending.pop()
            if here not in self.folders or (name == ".." and not here):
                return None
            if name in ("", ".", ".."):
                here = parent(here) if name == ".." else here
                continue
            step = join(here, name)
            node = self.nodes.get(step)
            if node and node.mode == Mode.LINK:
                hops += 1
                target = self.link_target(step)
                if hops > self.limits.link_depth or not target or target.startswith("/"):
                    return None
                pending += target.split("/")[::-1]
            elif node or step in self.folders:
                here = step
            else:
                return None
        return here

    def link_target(self, real: str) -> str:
        node = self.nodes[real]
        return os.fsdecode(self.store.read(node)) if self.store.size(node) <= 4096 else ""  # the longest a system takes

    def own_path(self, path: str) -> str:
        """Where the last part of a path really lies, without following it."""
        return join(self.resolve(parent(path)) or "", basename(path))

    def is_link(self, path: str) -> bool:
        node = self.nodes.get(self.own_path(path))
        return node is not None and node.mode == Mode.LINK and self.is_folder(parent(path))

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self.folders

    def file(self, path: str) -> Node | None:
        node = self.nodes.get(self.resolve(path) or "")
        return node if node and node.mode != Mode.SUBMODULE else None

    def files(self, paths: Iterable[str]) -> Iterator[Node]:
        return filter(None, map(self.file, paths))

    def names(self, folder: str) -> list[str]:
        """What a folder holds, by code point."""
        real = self.resolve(folder)
        return [] if real is None else sorted(self.folders.get(real, ()))

    def walk(self, folder: str) -> Iterator[str]:
        """Every path below a folder that is not itself one.

        Each real folder is entered once, so loops end. Links come last, so none takes the place of its folder.
        """
        pending, seen = deque([folder]), set()
        while pending:
            here = pending.pop()
            if (real := self.resolve(here)) in seen:
                continue
            seen.add(real)
            for name in self.names(here):
                path = join(here, name)
                if not self.is_folder(path):
                    yield path
                elif join(real or "", name) in self.folders:
                    pending.append(path)
                else:
                    pending.appendleft(path)

    def size(self, path: str) -> int:
        return self.store.size(self._existing(path))

    def read(self, path: str) -> bytes:
        return self.store.read(self._readable(path))

    def digest(self, path: str) -> str:
        """Equal for equal bytes, at any path and ref."""
        return self.store.digest(self._readable(path))

    def _existing(self, path: str) -> Node:
        if node := self.file(path):
            return node
        raise FileNotFoundError(path)

    def _readable(self, path: str) -> Node:
        node = self._existing(path)
        if (size := self.store.size(node)) > self.limits.file_size:
            raise OverLimit(f"The file, at {size:,} bytes,", "file_size", self.limits.file_size)
        return node
