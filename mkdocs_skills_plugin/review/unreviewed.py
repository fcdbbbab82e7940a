"""The changed files that belong to no subject."""

from collections.abc import Iterable

from ..agents import AGENTS
from ..sources import Snapshot
from ..tree import Mode, join
from .model import Change, Unreviewed


def unreviewed_files(base: Snapshot, head: Snapshot, changes: Iterable[Change]) -> Unreviewed:
    old, new = base.repository.nodes, head.repository.nodes
    covered = {
        join(change.scan.snapshot.root, path)
        for change in changes
        for subject in filter(None, (change.before, change.after))
        for path in subject.paths
    }
    paths = sorted(path for path in {*old, *new} - covered if old.get(path) != new.get(path))
    signs = [f"/{sign}/" for agent in AGENTS.values() for sign in agent.signs]
    notable = [
        path
        for path in paths
        if any(sign in f"/{path}/" for sign in signs) or (new.get(path) or old[path]).mode == Mode.SUBMODULE
    ]
    return Unreviewed(paths, notable)
