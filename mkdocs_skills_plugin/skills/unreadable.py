"""Places where skills could be, and which a catalog cannot read."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..tree import Mode, Tree, basename
from .layout import Layout
from .lookalikes import is_skill_file

Kind = Literal["submodule", "link-to-submodule", "dangling-link"]
_MESSAGES: dict[Kind, str] = {
    "submodule": "is a submodule, so any skills in it are not read. Add its repository as a source.",
    "link-to-submodule": "is a link to a submodule, so any skills in it are not read. Add it as a source.",
    "dangling-link": "is a link that leads nowhere or out of the repository, so any skills behind it are not read.",
}
_VENDORED = re.compile(r"(?!.*(skill|plugin))^(.*/)?(third[-_]?party|vendor|external|extern|deps)/", re.I)


class Unreadable(NamedTuple):
    path: str
    kind: Kind

    @property
    def notice(self) -> str:
        return f"`{self.path}` {_MESSAGES[self.kind]}"


def find_unreadable(tree: Tree, layout: Layout) -> Iterator[Unreadable]:
    """Submodules and broken links."""
    for path in tree.links_and_submodules():
        if is_skill_file(path):
            continue
        node = tree.nodes[path]
        parts = layout.split(path + "/")
        # Where an agent looks: for its own folder, its skills folder or one skill.
        is_agents = basename(path) in layout.homes or (parts is not None and parts.inside.count("/") < 2)
        if node.mode == Mode.SUBMODULE and not _VENDORED.search(path):
            yield Unreadable(path, "submodule")
        elif node.mode == Mode.LINK and is_agents:
            if (real := tree.resolve(path)) is None:
                yield Unreadable(path, "dangling-link")
            elif real in tree.nodes and not tree.file(real):
                yield Unreadable(path, "link-to-submodule")
