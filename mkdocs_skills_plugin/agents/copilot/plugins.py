"""What Copilot loads from an installed plugin."""

import posixpath
import re
from typing import Any

from ...parsing.data_files import mapping, read_data, string, strings
from ...skills.lookalikes import SKILL_FILE, Kind
from ...skills.plugins import Marketplace, Plugin
from ...tree import is_within, tidy
from ..place import Place
from ..verdicts import Rejected
from ..workspace import InstalledPlugin
from .discovery import Root

MANIFESTS = (".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json", ".claude-plugin/plugin.json")
_PLUGIN_NAME = re.compile(r"[A-Za-z0-9.-]+")


def plugin_roots(installed: InstalledPlugin) -> list[Root]:
    """Only a manifest names folders: `skills` and `commands` in the marketplace's entry have no effect."""
    mount, plugin = installed
    _require_marketplace(plugin.marketplace)
    if (path := _folder(plugin)) is None:
        return []
    folder = mount.root / path
    file = next((folder / name for name in MANIFESTS if (folder / name).is_file()), None)
    manifest = (read_data(mount.tree, file.path) if file else None) or {}  # one that does not parse is passed over
    has_own_skill = (folder / SKILL_FILE).is_file() and not (folder / "skills").is_folder()
    defaults: dict[Kind, Place] = {
        "skill": folder if has_own_skill else folder / "skills",
        "command": folder / "commands",
    }
    return [
        Root(place, kind, "plugin", plugin.name)
        for kind, default in defaults.items()
        for place in _places(folder, manifest.get(f"{kind}s"), default)
    ]


def _folder(plugin: Plugin) -> str | None:
    """`pluginRoot` comes before every source, even one that starts with `./`."""
    if plugin.folder is None or not (marketplace := plugin.marketplace):
        return plugin.folder
    root = string(mapping(marketplace.manifest.values.get("metadata")).get("pluginRoot"))
    return tidy(posixpath.join(marketplace.folder, root, plugin.entry["source"]))


def _places(folder: Place, declared: Any, default: Place) -> list[Place]:
    """Paths replace the default folder. As `{"paths": [...]}` they add to it, unless they are `exclusive`."""
    if declared is None:
        return [default]
    is_added = isinstance(declared, dict) and not declared.get("exclusive")
    written = strings(declared.get("paths") if isinstance(declared, dict) else declared)
    paths = [tidy(posixpath.join(folder.path, path)) for path in written]
    if not all(is_within(path, folder.path) and not path.startswith(("../", "/")) for path in paths):
        return []
    return [*([default] if is_added else []), *(Place(folder.mount, path) for path in paths)]


def _require_marketplace(marketplace: Marketplace | None) -> None:
    if not marketplace:
        return
    if not marketplace.manifest.is_valid:
        fault = "is not strict JSON"
    elif not mapping(marketplace.manifest.values.get("owner")):
        fault = "has no `owner`"
    elif not all("source" in entry for entry in marketplace.entries):
        fault = "has an entry without a `source`"
    elif not all(_PLUGIN_NAME.fullmatch(string(entry.get("name"))) for entry in marketplace.entries):
        fault = "has an entry whose `name` is not made of letters, digits, hyphens and dots"
    else:
        return
    message = f"Copilot refuses the whole marketplace: `{marketplace.manifest.path}` {fault}."
    raise Rejected("invalid-marketplace", message, "Mend that file.")
