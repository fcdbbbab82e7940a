"""Places where skills could be, and which a catalog cannot read."""

import re
from collections.abc import Iterator

from ..tree import Mode, Tree, basename
from .layout import Layout
from .lookalikes import is_skill_file

_VENDORED = re.compile(r"(?!.*(skill|plugin))^(.*/)?(third[-_]?party|vendor|external|extern|deps)/", re.I)


def unreadable_places(tree: Tree, layout: Layout) -> Iterator[tuple[str, str]]:
    """Submodules and broken links: a path, and the rest of a sentence."""
    for path, node in tree.nodes.items():
        if node.mode in (Mode.FILE, Mode.EXECUTABLE) or is_skill_file(path):
            continue
        parts = layout.split(path + "/")
        is_agents = basename(path) in layout.homes or (parts is not None and parts.inside.count("/") < 2)
        if node.mode == Mode.SUBMODULE and not _VENDORED.search(path):
            yield path, "is a submodule, so any skills in it are not read. Add its repository as a source."
        elif node.mode == Mode.LINK and is_agents:
            if (real := tree.resolve(path)) is None:
                lost = "is a link that leads nowhere or out of the repository, so any skills behind it are not read."
                yield path, lost
            elif real in tree.nodes and not tree.file(real):
                yield path, "is a link to a submodule, so any skills in it are not read. Add it as a source."
