"""The files that a catalog reads, so that a remote sends those and no others."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..agents import AGENTS, layout
from ..limits import OverLimit
from ..skills.bundle import bundled_paths
from ..skills.lock_file import LOCK_FILE
from ..skills.lookalikes import candidates
from ..skills.owners import PLACES
from ..skills.plugins import Plugins
from ..sources import Snapshot
from ..tree import Mode, Node, basename, join


def needed(snapshot: Snapshot) -> Iterator[Iterable[Node]]:
    """In two rounds: links and manifests decide which other files belong to a skill."""
    names = {basename(file) for file in layout().manifests + layout().marketplaces}
    yield (
        node for path, node in snapshot.repository.nodes.items() if node.mode == Mode.LINK or basename(path) in names
    )
    yield _contents(snapshot)


def _contents(snapshot: Snapshot) -> Iterator[Node]:
    tree, places = snapshot.tree, layout()
    yield from snapshot.repository.files(join(top, place) for top in (snapshot.root, "") for place in PLACES)
    yield from tree.files([LOCK_FILE])
    settings = [file.path for agent in AGENTS.values() for file in agent.settings]
    at_any_depth = [*places.marketplaces, *places.manifests, *settings]
    tops = {file.split("/")[0] for file in at_any_depth}
    for folder, names in tree.folders.items():
        if tops.intersection(names):
            yield from tree.files(join(folder, file) for file in at_any_depth)
    for lookalike in candidates(tree, places, Plugins(tree, places)):
        yield from tree.files([lookalike.path])
        with suppress(OverLimit):
            yield from tree.files(bundled_paths(tree, places, lookalike))
