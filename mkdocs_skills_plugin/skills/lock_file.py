"""`skills-lock.json`, in which the `skills` installer notes where each skill came from."""

from typing import NamedTuple

from ..parsing.data_files import mapping, read_data, string
from ..tree import Tree

LOCK_FILE = "skills-lock.json"


class Origin(NamedTuple):
    repository: str  # OWNER/NAME, a URL or a path
    ref: str
    path: str

    def __str__(self) -> str:
        return f"{self.repository} at {self.ref}" if self.ref else self.repository


def origins(tree: Tree) -> dict[str, Origin]:
    """By the name of a skill's folder."""
    entries = mapping((read_data(tree, LOCK_FILE) or {}).get("skills"))
    found = {
        name: Origin(*(string(mapping(entry).get(key)) for key in ("source", "ref", "skillPath")))
        for name, entry in entries.items()
    }
    return {name: origin for name, origin in found.items() if origin.repository}
