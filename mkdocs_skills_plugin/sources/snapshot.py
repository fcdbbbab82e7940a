"""One source at one ref."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..config import Source
from ..tree import Tree, join
from .git import Git
from .hosts import file_url, file_url_form
from .urls import Address
from .working_tree import list_ignored

ON_DISK = "working-tree"  # stands where a ref would
STAGED = "staged"


@dataclass(frozen=True, eq=False)
class Snapshot:
    source: str
    ref: str
    commit: str | None  # for files on disk, the commit that is checked out
    tree: Tree  # from the source's `root`
    repository: Tree  # the whole, which holds CODEOWNERS
    root: str
    git: Git | None
    address: Address | None  # where others can clone it
    options: Source
    is_branch: bool = False
    folder: Path | None = None  # set when the files are those on disk
    cached_at: datetime | None = None  # set when `offline` kept it from being fetched
    notices: tuple[str, ...] = ()  # sentences on what could not be read

    @property
    def web(self) -> str | None:
        return self.address.web if self.address else None

    @property
    def top(self) -> Path | None:
        """Of the working tree, if the files are those on disk."""
        return self.folder.parents[self.root.count("/")] if self.folder and self.root else self.folder

    def host_url(self, path: str) -> str | None:
        form = self.options.file_url or (self.web and file_url_form(self.web))
        return file_url(form, self.commit, join(self.root, path)) if form and self.commit else None

    def is_committed(self, path: str) -> bool:
        """Whether the commit holds this file, or every file in this folder, as it now is."""
        nodes = [self.tree.nodes[path]] if path in self.tree.nodes else self.tree.files(self.tree.walk(path))
        return bool(self.commit) and all(node.id for node in nodes)

    def ignored(self, places: Collection[str]) -> list[str]:
        """The files on disk, at or below these paths, that git ignores and that the tree therefore lacks."""
        if not self.top:
            return []
        found = list_ignored(self.top, self.git, [join(self.root, place) for place in places])
        return [path[len(self.root) :].strip("/") for path in found]
