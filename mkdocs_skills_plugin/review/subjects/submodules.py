"""Which submodules may hold skills. Their files are in another repository, so this goes by where they stand."""

import re

from ...tree import ancestors, join, parent, tidy
from ..side import Side


def submodules_with_skills(side: Side) -> list[str]:
    """Those in an agent's folder, those named for skills or plugins, and those that a link or a plugin leads into."""
    tree, layout = side.tree, side.scan.mount.layout
    special = list(tree.links_and_submodules())
    submodules = [path for path in special if not tree.is_link(path)]

    def is_for_agents(path: str) -> bool:
        names = path.split("/")
        return bool(
            layout.split(path + "/") or layout.homes.intersection(names) or re.search("skill|plugin", path, re.I)
        )

    links = [path for path in special if tree.is_link(path) and is_for_agents(path)]
    targets = [tidy(join(parent(link), tree.link_target(link))) for link in links]
    targets += (place for plugin in side.plugins for key in ("skills", "commands") for place in plugin.places(key))
    entered = {folder for target in targets for folder in ancestors(target)}
    return [path for path in submodules if path in entered or is_for_agents(path)]
