"""The sources that share a repository or folder on this machine become snapshots."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..errors import SkillsError
from ..limits import Limits
from ..tree import Tree
from . import refs, urls
from .git import Git
from .git_commits import require_few_entries
from .git_objects import Objects
from .location import Location
from .named_source import NamedSource
from .repository import Repository, snapshot_of
from .snapshot import ON_DISK, Snapshot
from .working_tree import list_files
from .working_tree_store import WorkingTreeStore


@dataclass
class LocalReader:
    location: Location
    limits: Limits
    outputs: Sequence[Path]  # folders that the build writes, which must not be read back as skills
    as_committed: bool = False  # unchanged files come from git, untouched by line end conversion

    def snapshots(self, sources: Sequence[NamedSource]) -> list[Snapshot]:
        found = []
        for source in sources:
            with source.blamed():
                if source.options.refs or self.location.is_bare:
                    chosen = refs.chosen(self.repository.git, source.options.refs, self.limits)
                    found += [self.repository.at(source, ref) for ref in chosen]
                else:
                    found.append(self.on_disk(source))
        return found

    def on_disk(self, source: NamedSource) -> Snapshot:
        whole, commit, notices = self._working_tree
        found = snapshot_of(source, ON_DISK, whole, self._origin)
        return replace(found, commit=commit, git=self._git, folder=self.location.top / found.root, notices=notices)

    @cached_property
    def repository(self) -> Repository:
        if not self._git:
            raise SkillsError(f"{self.location.top} is not a git repository, so it has no refs. Leave them out.")
        return Repository(Objects(self._git), self._origin, self.limits)

    @cached_property
    def _git(self) -> Git | None:
        return Git(self.location.top) if self.location.is_git else None

    @cached_property
    def _origin(self) -> urls.Address | None:
        with suppress(SkillsError):  # an origin that is a path, or is malformed, is of no use to a reader
            origin = self._git and self._git.ask("config", "--get", "remote.origin.url")
            return urls.parse(origin) if origin else None
        return None

    @cached_property
    def _working_tree(self) -> tuple[Tree, str | None, tuple[str, ...]]:
        top = self.location.top
        files = list_files(top, self._git, self.outputs)
        require_few_entries(len(files.nodes), str(top), self.limits)
        notices = () if self.as_committed else files.drop_unfetched()
        disk = WorkingTreeStore(top, files, self.repository.objects if self._git else None, self.as_committed)
        return Tree(files.nodes, disk, self.limits), files.head, notices
