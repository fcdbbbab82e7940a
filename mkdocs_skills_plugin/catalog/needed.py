"""The files that a catalog reads, so that a remote sends those and no others."""

from collections.abc import Iterator
from contextlib import suppress

from ..agents import AGENTS
from ..limits import OverLimit
from ..skills.bundle import bundled_paths
from ..skills.lookalikes import candidates
from ..skills.manifests import LOCK_FILE, MARKETPLACE, PLUGIN_MANIFESTS
from ..skills.owners import PLACES
from ..sources import Snapshot
from ..tree import Node, join

_AT_ANY_DEPTH = (MARKETPLACE, *PLUGIN_MANIFESTS, *(file for agent in AGENTS.values() for file in agent.settings))


def needed(snapshot: Snapshot) -> Iterator[Node]:
    tree = snapshot.tree
    yield from snapshot.repository.files(join(top, place) for top in (snapshot.root, "") for place in PLACES)
    yield from tree.files([LOCK_FILE])
    tops = {file.split("/")[0] for file in _AT_ANY_DEPTH}
    for folder, names in tree.folders.items():
        if tops.intersection(names):
            yield from tree.files(join(folder, file) for file in _AT_ANY_DEPTH)
    for lookalike in candidates(tree):
        yield from tree.files([lookalike.path])
        with suppress(OverLimit):
            yield from tree.files(bundled_paths(tree, lookalike))
