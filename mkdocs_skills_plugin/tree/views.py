"""A folder and all below it, looked up by real paths. Nothing is copied."""

from collections.abc import Iterator, Mapping

from .folder import Folder
from .node import Node
from .paths import join


class Folders(Mapping[str, list[str]]):
    """The names in each folder."""

    def __init__(self, top: Folder) -> None:
        self._top = top
        self._at: dict[str, Folder | None] = {"": top}

    def at(self, path: str) -> Folder | None:
        if path not in self._at:
            folder: Folder | None = self._top
            for name in path.split("/"):
                folder = folder.folders.get(name) if folder else None
            self._at[path] = folder
        return self._at[path]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self.at(path) is not None

    def __getitem__(self, path: str) -> list[str]:
        if folder := self.at(path):
            return folder.names()
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        return (path for path, _ in self._top.walk())

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Nodes(Mapping[str, Node]):
    """Each file, link and submodule."""

    def __init__(self, top: Folder, location: str = "") -> None:
        self.top, self.folders, self._location = top, Folders(top), location

    def under(self, root: str) -> "Nodes":
        return Nodes(self.folders.at(root) or Folder((), {}), join(self._location, root))

    def __getitem__(self, path: str) -> Node:
        above, _, name = path.rpartition("/")
        folder = self.folders.at(above)
        if not folder or not (node := folder.file(name)) or path.startswith("/"):
            raise KeyError(path)
        # Git can hold one folder at several paths, so its files are told their location only here.
        return node if node.location else Node(node.mode, node.id, join(self._location, path))

    def __iter__(self) -> Iterator[str]:
        return (join(path, name) for path, folder in self.top.walk() for name, _ in folder.files)

    def __len__(self) -> int:
        return sum(len(folder.files) for _, folder in self.top.walk())

    def __bool__(self) -> bool:
        return bool(self.top.files or self.top.folders)
