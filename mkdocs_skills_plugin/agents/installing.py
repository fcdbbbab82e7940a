"""The `install` option: which plugins and skills its items name."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ..errors import suggest
from ..skills.lookalikes import is_skill_file
from ..skills.plugins import Plugins
from ..tree import Tree, join, parent, tidy
from .place import Mount
from .workspace import InstalledPlugin, InstalledSkill, Workspace


def with_installed(workspace: Workspace, items: Sequence[str]) -> Workspace:
    plugins = [one for item in items for one in _plugins(workspace, item)]
    skills = [one for item in items for one in _skills(workspace, item)]
    return replace(workspace, plugins=list(dict.fromkeys(plugins)), skills=list(dict.fromkeys(skills)))


def unmatched(workspace: Workspace, item: str) -> str | None:
    """Why an item names nothing, if it does not."""
    if _plugins(workspace, item) or _skills(workspace, item):
        return None
    if not is_plugin_id(item):
        return f"`install` names `{item}`, which matches no skill's folder. Give a path such as `skills/*`."
    known = [plugin.id for mount in workspace.mounts for plugin in mount.plugins if plugin.marketplace]
    return f"`install` names `{item}`, which no marketplace in the mounts lists. {suggest(item, known)}"


def is_plugin_id(item: str) -> bool:
    return "@" in item and "/" not in item


def empty_project(beside: Mount) -> Mount:
    tree = Tree({}, beside.tree.store, beside.tree.limits)
    return Mount("project", "/workspace/project", tree, beside.layout, (), Plugins(tree, beside.layout), beside.web)


def _plugins(workspace: Workspace, item: str) -> list[InstalledPlugin]:
    listed = (InstalledPlugin(mount, one) for mount in workspace.mounts for one in mount.plugins if one.marketplace)
    return [one for one in listed if is_plugin_id(item) and _matches(one.plugin.id, item)]


def _skills(workspace: Workspace, item: str) -> list[InstalledSkill]:
    """A `*` stays within one name, as in a shell."""
    wanted = tidy(posixpath.join(workspace.root.absolute, item)).split("/")
    return [
        InstalledSkill(mount, one)
        for mount in (() if is_plugin_id(item) else workspace.mounts)
        for one in mount.lookalikes
        for names in (join(mount.path, parent(route)).split("/") for route in one.routes if is_skill_file(route))
        if one.kind == "skill" and len(names) == len(wanted) and all(map(_matches, names, wanted))
    ]


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
