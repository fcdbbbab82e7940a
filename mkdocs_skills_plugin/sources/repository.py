"""Makes the snapshots of one repository. Its sources and refs share what has been read."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import SkillsError, suggest
from ..limits import Limits
from ..tree import Mode, Tree, ancestors, join, tidy
from .git_commits import Commits
from .git_objects import Objects
from .named_source import NamedSource
from .refs import Ref
from .snapshot import STAGED, Snapshot
from .staged import staged_nodes
from .urls import Address


class Repository:
    def __init__(self, objects: Objects, address: Address | None, limits: Limits) -> None:
        self.objects, self.git, self._address, self._limits = objects, objects.git, address, limits
        self._commits = Commits(objects, limits)

    def at(self, source: NamedSource, ref: Ref) -> Snapshot:
        """A ref with no commit stands for the time before the first."""
        whole = Tree(self._commits.nodes(ref.commit) if ref.commit else {}, self.objects, self._limits)
        found = snapshot_of(source, ref.name, whole, self._address)
        return replace(found, commit=ref.commit or None, git=self.git, is_branch=ref.is_branch)

    def staged(self, source: NamedSource) -> Snapshot:
        whole = Tree(staged_nodes(self.git, self._commits), self.objects, self._limits)
        return replace(snapshot_of(source, STAGED, whole, self._address), git=self.git)


def snapshot_of(source: NamedSource, ref: str, whole: Tree, address: Address | None) -> Snapshot:
    written = join(source.prefix, tidy(source.options.root))
    real = whole.resolve(written)
    root = written if real is None else real
    return Snapshot(
        source=source.name,
        ref=ref,
        commit=None,
        tree=whole.under(root),
        repository=whole,
        root=root,
        git=None,
        address=address,
        options=source.options,
    )


def require_root(snapshots: Sequence[Snapshot]) -> None:
    """A source's root must be there in at least one of its snapshots."""
    root, whole = snapshots[0].root, snapshots[0].repository
    if not root or any(snapshot.tree.nodes for snapshot in snapshots):
        return
    for path in ancestors(root):
        if path in whole.nodes and whole.nodes[path].mode == Mode.SUBMODULE:
            raise SkillsError(f"`{path}` is a submodule, so it is not read. Give its own path or URL as `repo`.")
    near = suggest(root, filter(None, whole.folders))
    raise SkillsError(f"`{root}` is not a folder at {snapshots[0].ref}, or git ignores it. {near}")
