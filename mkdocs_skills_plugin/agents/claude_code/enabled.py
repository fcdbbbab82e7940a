"""Which plugins Claude Code has switched on, and in which order, once they and their dependencies are installed."""

from collections.abc import Mapping
from typing import Any

from ...parsing.data_files import mapping, string
from ...rules import Rule
from ...text import code_span
from ..refusal import Refusal
from ..shipped import Installing
from ..workspace import InstalledPlugin, Workspace
from .manifests import MANIFEST, MARKETPLACE, Accepted, accept


def enabled_plugins(workspace: Workspace, switches: Mapping[str, Any], installing: Installing) -> list[Accepted]:
    """`switches` is `enabledPlugins` in the settings."""
    installer = _Installer(workspace, installing)
    for installed in workspace.plugins:
        installer.install(installed)
    needed = {wanted for one in installer.accepted for wanted in _dependencies(one.main, one.id)}
    for wanted in (wanted for wanted, is_on in switches.items() if is_on is True):
        installer.add(installer.offered(wanted))
    enabled = []
    for one in installer.accepted:
        default = one.installed.plugin.entry.get("defaultEnabled", one.main.get("defaultEnabled"))
        if switches.get(one.id, one.id in needed or default) is not False:
            enabled.append(one)
        else:
            key = "enabledPlugins" if one.id in switches else "defaultEnabled"
            message, fix = f"`{key}` leaves the plugin switched off.", f"To use it, enable {code_span(one.id)}."
            installing.refuse(one.installed, Refusal("plugin-off", message, fix, mistake=False))
    return _with_dependencies_met(enabled, installer, installing)


class _Installer:
    def __init__(self, workspace: Workspace, installing: Installing) -> None:
        self.accepted: list[Accepted] = []
        self._workspace, self._installing = workspace, installing
        self._tried: dict[InstalledPlugin, Accepted | None] = {}
        self._by_entry = {entry: one for one in workspace.plugins for entry in one.plugin.entries}
        self._marketplaces = {
            entry.marketplace.name: (one.listed_in or one.mount, entry.marketplace)
            for entry, one in self._by_entry.items()
            if entry.marketplace.file == MARKETPLACE
        }

    def offered(self, plugin_id: str) -> InstalledPlugin | None:
        """By the marketplaces that were added."""
        name, _, marketplace_name = plugin_id.rpartition("@")
        if marketplace_name not in self._marketplaces:
            return None
        mount, marketplace = self._marketplaces[marketplace_name]
        if not (entry := marketplace.by_name.get(name)):
            return None
        return self._by_entry.setdefault(entry, self._workspace.fetched(mount, mount.plugins.by_entry[entry]))

    def install(self, installed: InstalledPlugin) -> None:
        """What its entry depends on comes before it, and what its manifest depends on after it."""
        try:
            for one in self._before(installed):
                self.add(one)
        except Refusal as refusal:
            self._installing.refuse(installed, refusal)
            return
        queue = [installed]
        for one in queue:
            if accepted := self.add(one):
                wanted = (self.offered(name) for name in _dependencies(accepted.main, accepted.id))
                queue += [other for other in wanted if other and other not in queue]

    def add(self, installed: InstalledPlugin | None) -> Accepted | None:
        if not installed or installed.plugin.folder is None:
            return None
        if installed not in self._tried:
            try:
                self.accepted.append(accept(installed))
                self._tried[installed] = self.accepted[-1]
            except Refusal as refusal:
                self._installing.refuse(installed, refusal)
                self._tried[installed] = None
        return self._tried[installed]

    def _before(self, installed: InstalledPlugin) -> list[InstalledPlugin]:
        """Depth first, with each after those that it needs."""
        done: dict[InstalledPlugin, None] = {}
        way = [installed]
        while way:
            plugin = way[-1].plugin
            wanted = [name for name in _dependencies(plugin.entry, plugin.id) if self.offered(name) not in done]
            if not wanted:
                done[way.pop()] = None
            elif (other := self.offered(wanted[0])) is None or other in way:
                raise _unmet(way[-1], wanted[0], "depends on this one in turn" if other else "")
            else:
                way.append(other)
        return list(done)


def _with_dependencies_met(enabled: list[Accepted], installer: _Installer, installing: Installing) -> list[Accepted]:
    """One that drops out takes with it those that need it. One in a repository that is not mounted is taken to load."""
    loaded, queue = {one.id for one in enabled}, [one for one in enabled if one.entry]
    needs = {one.id: _dependencies(one.main, one.id) for one in queue}
    for one in queue:
        for name in needs[one.id] if one.id in loaded else ():
            other = installer.offered(name)
            if name not in loaded and not (other and other.plugin.folder is None):
                installing.refuse(one.installed, _unmet(one.installed, name, "does not load" if other else ""))
                loaded.remove(one.id)
                queue += [dependent for dependent in enabled if one.id in needs.get(dependent.id, ())]
                break
    return [one for one in enabled if one.id in loaded]


def _dependencies(values: Mapping[str, Any], own_id: str) -> list[str]:
    """As PLUGIN@MARKETPLACE."""
    written, ids = values.get("dependencies"), []
    for item in written if isinstance(written, list) else []:
        name, _, marketplace = string(mapping(item).get("name", item)).partition("@")
        marketplace = marketplace.partition("@")[0] or string(mapping(item).get("marketplace"))
        ids.append(f"{name}@{marketplace or own_id.rpartition('@')[2]}")
    return ids


def _unmet(installed: InstalledPlugin, wanted: str, why: str) -> Refusal:
    plugin = installed.plugin
    message = f"Claude Code does not load the plugin: it depends on {code_span(wanted)}, which "
    if not why and wanted.rpartition("@")[2] != plugin.id.rpartition("@")[2]:
        return Refusal("missing-dependency", message + "is in another marketplace.", "Install both.", mistake=False)
    manifest = plugin.manifests.get(MANIFEST)
    where = manifest.top if manifest and "dependencies" in manifest.values else plugin.entries[0]
    message += f"{why or 'its marketplace does not list'}."
    fix = "Mend that plugin, or take it out of `dependencies`." if why else "List it, or take it out of `dependencies`."
    return Refusal.of("missing-dependency", where.finding(Rule.MANIFEST_FIELD, message, fix, "dependencies"))
