"""The files that come with a skill, and the links between them."""

import posixpath
import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from ..limits import OverLimit
from ..tree import Mode, Tree, basename, join, parent
from .lookalikes import Lookalike, is_skill_file, split_at_agent_folder

_CONVENTIONAL = ("scripts", "references", "assets")


class BundledFile(NamedTuple):
    name: str  # the path inside the skill
    path: str  # the real one
    size: int
    is_executable: bool


def folder_of(tree: Tree, lookalike: Lookalike) -> str | None:
    """The real folder of a skill. A command or a loose file has none."""
    if lookalike.kind == "command" or not is_skill_file(lookalike.entrance):
        return None
    return tree.resolve(parent(lookalike.entrance))


def bundled_paths(tree: Tree, lookalike: Lookalike) -> list[str]:
    """Found by names alone. A SKILL.md at the top of a repository, or of an agent's folder, does not bundle it all."""
    if (folder := folder_of(tree, lookalike)) is None:
        return []
    parts = split_at_agent_folder(join(folder, "x"))
    tops = [join(folder, name) for name in _CONVENTIONAL] if not folder or (parts and parts[2] == "x") else [folder]
    own = join(folder, basename(lookalike.entrance))
    most = tree.limits.skill_files
    paths = list(islice((path for top in tops for path in tree.walk(top) if path != own), most + 1))
    if len(paths) > most:
        raise OverLimit("No bundled file is shown: their number", "skill_files", most)
    return sorted(paths)


def bundled_file(tree: Tree, folder: str, path: str) -> BundledFile | None:
    if not (node := tree.file(path)):
        return None
    name = path[len(folder) + 1 :] if folder else path
    return BundledFile(name, tree.resolve(path) or path, tree.size(path), node.mode == Mode.EXECUTABLE)


def link_target(tree: Tree, url: str, folders: tuple[str, ...]) -> str | None:
    """The real path that a relative link leads to from the first of the folders in which it works."""
    path = unquote(re.split("[?#]", url)[0], errors="surrogateescape")
    path = re.sub(r"^(\$\{\w+_SKILL_DIR\}|\{baseDir\})/", "", path)
    for folder in folders:
        if (
            real := tree.resolve(posixpath.normpath(join("" if path[:1] == "/" else folder, path.lstrip("/"))))
        ) is not None:
            return real
    return None
