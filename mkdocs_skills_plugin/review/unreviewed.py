"""The changed files that belong to no subject."""

from collections.abc import Iterable
from typing import NamedTuple

from ..agents import AGENTS
from ..sources import Snapshot
from ..tree import Mode


class Unreviewed(NamedTuple):
    """Changed files that belong to no subject, from the repository's root."""

    paths: list[str]
    notable: list[str]  # those that may matter to an agent: its other files, and submodules


def unreviewed_files(base: Snapshot, head: Snapshot, reviewed: Iterable[str]) -> Unreviewed:
    old, new = base.repository.nodes, head.repository.nodes
    paths = sorted(path for path in {*old, *new} - {*reviewed} if old.get(path) != new.get(path))
    signs = [f"/{sign}/" for agent in AGENTS.values() for sign in agent.signs]
    notable = [
        path
        for path in paths
        if any(sign in f"/{path}/" for sign in signs) or (new.get(path) or old[path]).mode == Mode.SUBMODULE
    ]
    return Unreviewed(paths, notable)
