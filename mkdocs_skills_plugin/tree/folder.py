"""What a folder holds. Refs that have the same folder share one of these, and what was found in it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from .node import Mode, Node
from .paths import join

Search = Callable[["Folder"], list[str]]  # picks names in one folder


class Folder:
    """Nothing here recurses, since a repository can nest folders to any depth."""

    __slots__ = ("_by_name", "_found", "files", "folders")

    def __init__(self, files: Sequence[tuple[str, Node]], folders: dict[str, "Folder"]) -> None:
        self.files, self.folders = files, folders
        self._by_name: dict[str, Node] | None = None  # most folders are never looked into, and a dictionary is large
        self._found: dict[Search, tuple[str, ...]] = {}

    @classmethod
    def holding(cls, nodes: Mapping[str, Node]) -> "Folder":
        by_folder: dict[str, list[tuple[str, Node]]] = defaultdict(list)
        for path, node in nodes.items():
            above, _, name = path.rpartition("/")
            by_folder[above].append((name, node))
        top = cls(by_folder.pop("", ()), {})
        for path, files in by_folder.items():
            folder = top
            for name in path.split("/"):
                folder = folder.folders.setdefault(name, cls((), {}))
            folder.files = files
        return top

    def file(self, name: str) -> Node | None:
        if self._by_name is None:
            self._by_name = dict(self.files)
        return self._by_name.get(name)

    def names(self) -> list[str]:
        return [name for name, _ in self.files] + list(self.folders)

    def walk(self) -> Iterator[tuple[str, "Folder"]]:
        """Itself and each folder below it, with their paths."""
        pending = [("", self)]
        while pending:
            path, folder = pending.pop()
            yield path, folder
            pending += ((join(path, name), inner) for name, inner in reversed(folder.folders.items()))

    def find(self, search: Search) -> list[str]:
        """The paths that a search picks at any depth, in order. No folder is searched twice."""
        unsearched = [] if search in self._found else [self]
        for folder in unsearched:
            unsearched += (inner for inner in folder.folders.values() if search not in inner._found)
        for folder in reversed(unsearched):
            below = [f"{name}/{path}" for name, inner in folder.folders.items() for path in inner._found[search]]
            folder._found[search] = (*search(folder), *below)
        return sorted(self._found[search])


@cache  # the same names must give the same search
def by_name(names: frozenset[str]) -> Search:
    return lambda folder: [name for name in folder.names() if name.lower() in names]


def links_and_submodules(folder: Folder) -> list[str]:
    modes = (Mode.LINK, Mode.SUBMODULE)
    return [name for name, node in folder.files if node.mode in modes]
