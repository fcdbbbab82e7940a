"""A file of a tree, and where its bytes are."""

from enum import StrEnum
from typing import NamedTuple, Protocol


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
