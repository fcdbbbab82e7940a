"""Reads each source at each of its refs."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..config import Settings, Source
from ..errors import SkillsError, suggest
from ..progress import progress
from ..tree import Mode, Node, Tree, ancestors, join, tidy
from . import refs, urls
from .disk import Disk
from .git import Git
from .index import staged_nodes
from .local import Local, locate
from .remote import Cache, Remote
from .snapshot import ON_DISK, STAGED, Snapshot


@dataclass
class Sources:
    """Reads the sources of some settings. Snapshots read their files lazily, until `close`."""

    settings: Settings
    home: Path  # what relative paths start from
    needed: Callable[[Snapshot], Iterable[Iterable[Node]]]  # the files to fetch from a remote, in rounds
    outputs: Sequence[Path] = ()  # folders that the caller writes
    refresh: bool = True  # false: remotes were fetched a moment ago
    is_quiet: bool = False  # no progress bar
    _opened: list[Git] = field(default_factory=list)

    def __enter__(self) -> "Sources":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for git in self._opened:
            git.close()

    def snapshots(self) -> list[Snapshot]:
        """Every source at each of its refs, in the order given."""
        settings = self.settings
        cache = Cache(settings.cache(self.home), settings.limits, settings.offline, self.refresh)
        with ThreadPoolExecutor(16) as pool:
            try:
                loads = [pool.submit(self._load, name, source, cache) for name, source in self.named().items()]
                for load in progress(as_completed(loads), "Reading sources", 0 if self.is_quiet else len(loads)):
                    load.result()
            except BaseException:  # neither an error nor Ctrl+C waits for a slow remote
                cache.stop.set()
                raise
        return [snapshot for load in loads for snapshot in load.result()]

    def compared(self, base: str, head: str | None, staged: bool = False) -> list[tuple[Snapshot, Snapshot]]:
        """Each source in the home repository, at the merge base and at the head.

        No head means the files on disk or, with `staged`, what `git commit` would record.
        """
        own = locate(self.home.resolve())
        if not own.git:
            raise SkillsError(f"{own.top} is not a git repository, so it has no `{base}`. Name one that is.")
        git, head = self._keep(own.git), head or ("HEAD" if own.is_bare else None)
        pairs = []
        for name, source, local in list(self._inside(own)) or [(own.top.name, Source("."), replace(own, prefix=""))]:
            with _blaming(name):
                is_first = not head and (staged or base == "HEAD") and not git.commit("HEAD")
                before = refs.Ref(base, "" if is_first else refs.merge_base(git, base, head or "HEAD"))
                old = self._at(name, source, local.prefix, git, before, local.origin)
                if head:
                    new = self._at(name, source, local.prefix, git, refs.resolve(git, (head,))[0], local.origin)
                elif staged:
                    whole = Tree(staged_nodes(git, own.top), git, self.settings.limits)
                    root = _root(whole, local.prefix, source)
                    new = Snapshot(name, STAGED, None, whole.under(root), whole, root, git, local.origin, source)
                else:
                    new = self._on_disk(name, source, local, Disk(local.top, committed=git))
                _require_root(new if new.tree.nodes else old)
                pairs.append((old, new))
        return pairs

    def named(self) -> dict[str, Source]:
        named: dict[str, Source] = {}
        for source in self.settings.sources or (Source(str(locate(self.home.resolve()).top)),):
            is_url = urls.is_url(source.repo)
            default = urls.parse(source.repo).name if is_url else self._folder(source).name.removesuffix(".git")
            name = source.name or default or "repository"
            if name in named:
                raise SkillsError(f"Two sources are called `{name}`. Give one of them a `name`.")
            named[name] = source
        return named

    def _folder(self, source: Source) -> Path:
        folder = self.home / os.path.expanduser(source.repo)
        with suppress(ValueError):  # `locate` refuses what cannot be a path
            return Path(os.path.realpath(folder))
        return folder

    def _inside(self, own: Local) -> Iterator[tuple[str, Source, Local]]:
        for name, source in self.named().items():
            if not urls.is_url(source.repo) and (folder := self._folder(source)).is_relative_to(own.top):
                with _blaming(name):
                    local = locate(folder)
                if local.top == own.top:
                    yield name, source, local

    def _keep(self, git: Git) -> Git:
        self._opened.append(git)
        return git

    def _load(self, name: str, source: Source, cache: Cache) -> list[Snapshot]:
        with _blaming(name):
            snapshots = self._remote(name, source, cache) if urls.is_url(source.repo) else self._local(name, source)
            _require_root(next((snapshot for snapshot in snapshots if snapshot.tree.nodes), snapshots[0]))
            return snapshots

    def _local(self, name: str, source: Source) -> list[Snapshot]:
        local = locate(self._folder(source))
        if not source.refs and not local.is_bare:
            return [self._on_disk(name, source, local, Disk(local.top))]
        if not local.git:
            raise SkillsError(f"{local.top} is not a git repository, so it has no refs. Leave them out.")
        git, origin = self._keep(local.git), local.origin
        return [self._at(name, source, local.prefix, git, ref, origin) for ref in _refs(git, source)]

    def _remote(self, name: str, source: Source, cache: Cache) -> list[Snapshot]:
        address, settings = urls.parse(source.repo), self.settings

        def read(remote: Remote) -> list[Snapshot]:
            self._keep(remote)
            found = [self._at(name, source, "", remote, ref, address) for ref in _refs(remote, source)]
            needed: dict[str, Node] = {}
            for wanted in zip(*map(self.needed, found), strict=True):
                needed |= {node.id: node for nodes in wanted for node in nodes}
                remote.preload(needed.values())
            for node in needed.values():  # damage must show now, while the cache can still be replaced
                if remote.size(node) <= settings.limits.file_size:
                    remote.read(node)
            return [replace(one, cached_at=remote.fetched_at if settings.offline else None) for one in found]

        return cache.read(source, address, read)

    def _at(
        self, name: str, source: Source, prefix: str, git: Git, ref: refs.Ref, address: urls.Address | None
    ) -> Snapshot:
        whole = Tree(git.nodes(ref.commit) if ref.commit else {}, git, self.settings.limits)
        root = _root(whole, prefix, source)
        return Snapshot(
            name, ref.name, ref.commit or None, whole.under(root), whole, root, git, address, source, ref.is_branch
        )

    def _on_disk(self, name: str, source: Source, local: Local, disk: Disk) -> Snapshot:
        outputs = [*self.outputs, self.settings.cache(self.home)]
        whole = Tree(disk.nodes(local.git, outputs), disk, self.settings.limits)
        root, commit = _root(whole, local.prefix, source), local.git.commit("HEAD") if local.git else None
        tree, folder = whole.under(root), local.top / root
        return Snapshot(name, ON_DISK, commit, tree, whole, root, local.git, local.origin, source, folder=folder)


def _refs(git: Git, source: Source) -> list[refs.Ref]:
    return refs.resolve(git, source.refs) if source.refs else [refs.default(git)]


def _root(whole: Tree, prefix: str, source: Source) -> str:
    root = join(prefix, tidy(source.root))
    real = whole.resolve(root)
    return root if real is None else real


def _require_root(snapshot: Snapshot) -> None:
    root, whole = snapshot.root, snapshot.repository
    if not root or snapshot.tree.nodes:
        return
    for path in ancestors(root):
        if path in whole.nodes and whole.nodes[path].mode == Mode.SUBMODULE:
            raise SkillsError(f"`{path}` is a submodule, so it is not read. Give its own path or URL as `repo`.")
    near = suggest(root, filter(None, whole.folders))
    raise SkillsError(f"`{root}` is not a folder at {snapshot.ref}, or git ignores it. {near}")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except SkillsError as error:
        message = str(error)
        raise SkillsError(f"Source `{name}`: {message}{'' if message[-1] in '.?' else '.'}") from None
