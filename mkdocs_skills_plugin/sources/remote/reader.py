"""The sources that share a URL become snapshots, in a fixed number of fetches."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import SkillsError
from ...tree import Node
from .. import refs
from ..named_source import NamedSource
from ..repository import Repository
from ..snapshot import Snapshot
from ..urls import Address
from . import last_read
from .cache import GO_ONLINE, CloneCache
from .clone import Clone, CloneObjects
from .last_read import LastRead

Needed = Callable[[Snapshot], Iterable[Iterable[Node]]]  # the files to fetch, in rounds


@dataclass
class RemoteReader:
    address: Address
    sources: Sequence[NamedSource]  # all with the same `token_env`
    cache: CloneCache
    needed: Needed

    def snapshots(self) -> list[Snapshot]:
        with self.sources[0].blamed():
            return self.cache.read(self.address.url, self._read)

    def _read(self, folder: Path, refresh: bool) -> list[Snapshot]:
        clone = Clone(folder, self.address, self.sources[0].options.token_env, self.cache)
        refresh = not self.cache.offline and (refresh or not clone.fetched_at)
        if refresh:
            clone.refresh({ref for source in self.sources for ref in source.options.refs})
        reads = {source: self._choose_refs(clone, source, refresh) for source in self.sources}
        with closing(CloneObjects(clone)) as objects:
            repository = Repository(objects, self.address, self.cache.limits)
            snapshots = [one for source, read in reads.items() for one in self._snapshots(repository, source, read)]
            self._fetch_files(clone, repository, snapshots)
        if refresh:
            for source, read in reads.items():
                last_read.save(folder, source.options, read)
        return snapshots

    def _choose_refs(self, clone: Clone, source: NamedSource, is_fresh: bool) -> LastRead:
        if not is_fresh and (read := last_read.load(clone.path, source.options)):
            return read
        with source.blamed():
            if not (fetched_at := clone.fetched_at):
                raise SkillsError(f"{self.address.url} is not in the cache. {GO_ONLINE}")
            return LastRead(fetched_at, refs.chosen(clone, source.options.refs, self.cache.limits))

    def _snapshots(self, repository: Repository, source: NamedSource, read: LastRead) -> list[Snapshot]:
        cached_at = read.fetched_at if self.cache.offline else None
        with source.blamed():
            return [replace(repository.at(source, ref), cached_at=cached_at) for ref in read.refs]

    def _fetch_files(self, clone: Clone, repository: Repository, snapshots: list[Snapshot]) -> None:
        needed: dict[str, Node] = {}
        for wanted in zip(*map(self.needed, snapshots), strict=True):
            needed |= {node.id: node for nodes in wanted for node in nodes}
            clone.preload(needed.values())
        for node in needed.values():  # damage must show now, while the clone can still be replaced
            if repository.objects.size(node) <= self.cache.limits.file_size:
                repository.objects.read(node)
