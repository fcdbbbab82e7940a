"""What a repository's JSON files say about its skills: the plugin they ship in, and where they were installed from."""

import json
import posixpath
from typing import Any

from ..limits import OverLimit
from ..settings import tidy
from ..tree import Tree, ancestors, basename, join

PLUGIN_MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json")
MARKETPLACE = ".claude-plugin/marketplace.json"
LOCK_FILE = "skills-lock.json"


def read_json(tree: Tree, path: str) -> dict[str, Any] | None:
    """None if the file is missing, or is not a JSON object."""
    try:
        return mapping(json.loads(tree.read(path))) if tree.file(path) else None
    except (ValueError, RecursionError, OverLimit):
        return None


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A string, or the strings of a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


class Plugins:
    """The plugins of a tree, by their manifests and by its marketplaces."""

    def __init__(self, tree: Tree) -> None:
        self._names: dict[str, str] = {}
        homes = {manifest.split("/")[0] for manifest in PLUGIN_MANIFESTS}
        holders = [folder for folder, names in tree.folders.items() if homes.intersection(names)]
        for folder in holders:
            listed = (read_json(tree, join(folder, MARKETPLACE)) or {}).get("plugins")
            for plugin in map(mapping, listed if isinstance(listed, list) else []):
                for source in strings(plugin.get("source")):
                    for part in strings(plugin.get("skills")) or ["."]:
                        path = tidy(posixpath.join(folder, source, part))
                        self._names.setdefault(path, "".join(strings(plugin.get("name"))) or basename(path))
        for folder in holders:
            for manifest in PLUGIN_MANIFESTS:
                if tree.file(path := join(folder, manifest)):
                    self._names[folder] = "".join(strings((read_json(tree, path) or {}).get("name"))) or basename(
                        folder
                    )
                    break

    def holding(self, path: str) -> str | None:
        """The name of the nearest plugin at or above a path."""
        return next((self._names[at] or "plugin" for at in ancestors(path) if at in self._names), None)


def installed_from(tree: Tree) -> dict[str, str]:
    """By the name of a skill's folder."""
    origins = {}
    for name, entry in mapping((read_json(tree, LOCK_FILE) or {}).get("skills")).items():
        if source := strings(mapping(entry).get("source")):
            origins[name] = " at ".join([source[0], *strings(entry.get("ref"))])
    return origins
