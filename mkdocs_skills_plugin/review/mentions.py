"""The files that a skill links to, and those that a hook, a server or an inline command names."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..skills.skill import Skill
from ..tree import Tree, ancestors, parent, tidy
from .grants import grants_in
from .side import Side

_VARIABLE = r"""(?:\$\{\w+\}|\$\w+|\{baseDir\})\\?["']?/"""  # stands for the skill's, plugin's or project's folder
_PATH = re.compile(r"[\w.@+/-]+")
_UNDER_VARIABLE = re.compile(rf"{_VARIABLE}({_PATH.pattern})")


def mentioned_files(side: Side) -> set[str]:
    """By the paths under which they are named, which may pass through links."""
    tree = side.tree
    found = {path for skill in side.skills for path in _by_skill(tree, skill)}
    for plugin in side.plugins:
        commands = [component.command for component in plugin.components]
        found.update(_existing(tree, _paths_in(commands), [] if plugin.folder is None else [plugin.folder]))
    for path, declared in side.settings.items():
        values = [grant.value for grant in grants_in(tree, path, declared) or () if not grant.is_rule]
        found.update(_existing(tree, _paths_in(values), ancestors(parent(path))))
    return found


def _by_skill(tree: Tree, skill: Skill) -> Iterator[str]:
    tops = [*(plugin.folder for plugin in skill.plugins if plugin.folder), ""]
    for name, document in skill.documents.items():
        folders = skill.link_folders(name)
        links = [unquote(re.split("[?#]", link.text)[0], errors="surrogateescape") for link in document.outline.links]
        yield from _existing(tree, links, folders)
        commands = [document.value("hooks"), *(command.text for command in document.outline.commands)]
        paths = [*_paths_in(commands), *(path.rstrip(".") for path in _UNDER_VARIABLE.findall(document.text))]
        yield from _existing(tree, paths, [*folders, *tops])


def _paths_in(commands: Iterable[str]) -> list[str]:
    words = (word for command in commands for word in _PATH.findall(re.sub(_VARIABLE, " ", command)))
    return [word for word in words if not word.startswith("/")]


def _existing(tree: Tree, paths: Iterable[str], folders: Iterable[str]) -> Iterator[str]:
    """Each from the first of the folders in which it is a file."""
    starts = list(folders)
    for path in dict.fromkeys(paths):
        ways = (tidy(posixpath.join(folder, path)).lstrip("/") for folder in starts)
        if way := next(filter(tree.file, ways), None):
            yield way
