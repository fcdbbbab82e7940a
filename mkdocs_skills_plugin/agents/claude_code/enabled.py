"""Which plugins Claude Code has switched on, and in which order, once they and their dependencies are installed."""

from collections.abc import Mapping
from typing import Any

from ...parsing.data_files import mapping, string
from ...rules import Rule
from ...text import code_span
from ..shipped import Installing, Refusal
from ..workspace import InstalledPlugin, Workspace
from .manifests import MANIFEST, MARKETPLACE, Accepted, accept


def enabled_plugins(workspace: Workspace, switches: Mapping[str, Any], installing: Installing) -> list[Accepted]:
    """`switches` is `enabledPlugins` in the settings."""
    installer = _Installer(workspace, installing)
    for installed in workspace.plugins:
        installer.install(installed)
    needed = {wanted for one in installer.accepted for wanted in _dependencies(one.main, one.id)}
    for wanted in (wanted for wanted, is_on in switches.items() if is_on is True):
        installer.add(installer.offered.get(wanted))
    enabled = []
    for one in installer.accepted:
        default = one.installed.plugin.entry.get("defaultEnabled", one.main.get("defaultEnabled"))
        if switches.get(one.id, one.id in needed or default) is not False:
            enabled.append(one)
        else:
            key = "enabledPlugins" if one.id in switches else "defaultEnabled"
            message, fix = f"`{key}` leaves the plugin switched off.", f"To use it, enable {code_span(one.id)}."
            installing.refuse(one.installed, Refusal("plugin-off", message, fix, mistake=False))
    return _with_dependencies_met(enabled, installer.offered, installing)


class _Installer:
    def __init__(self, workspace: Workspace, installing: Installing) -> None:
        self.accepted: list[Accepted] = []
        self.offered: dict[str, InstalledPlugin] = {}  # by the marketplaces that were added
        self._tried: dict[InstalledPlugin, Accepted | None] = {}
        self._installing = installing
        added = {(one.listed_in or one.mount, one.plugin.marketplace): None for one in workspace.plugins}
        for mount, marketplace in added:
            for plugin in mount.plugins if marketplace and marketplace.file == MARKETPLACE else ():
                if plugin.marketplace is marketplace:
                    self.offered.setdefault(plugin.id, workspace.fetched(mount, plugin))

    def install(self, installed: InstalledPlugin) -> None:
        """What its entry depends on comes before it, and what its manifest depends on after it."""
        installed = self.offered[installed.plugin.id] if self._is_offered(installed) else installed
        try:
            for one in self._before(installed):
                self.add(one)
        except Refusal as refusal:
            self._installing.refuse(installed, refusal)
            return
        queue = [installed]
        for one in queue:
            if accepted := self.add(one):
                wanted = (self.offered.get(name) for name in _dependencies(accepted.main, accepted.id))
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

    def _is_offered(self, installed: InstalledPlugin) -> bool:
        offered = self.offered.get(installed.plugin.id)
        return offered is not None and offered.plugin.entries == installed.plugin.entries

    def _before(self, installed: InstalledPlugin) -> list[InstalledPlugin]:
        """Depth first, with each after those that it needs."""
        done: dict[InstalledPlugin, None] = {}
        way = [installed]
        while way:
            plugin = way[-1].plugin
            wanted = [name for name in _dependencies(plugin.entry, plugin.id) if self.offered.get(name) not in done]
            if not wanted:
                done[way.pop()] = None
            elif (other := self.offered.get(wanted[0])) is None or other in way:
                raise _unmet(way[-1], wanted[0], "depends on this one in turn" if other else "")
            else:
                way.append(other)
        return list(done)


def _with_dependencies_met(
    enabled: list[Accepted], offered: Mapping[str, InstalledPlugin], installing: Installing
) -> list[Accepted]:
    """A plugin in a repository that is not mounted is taken to load."""
    elsewhere = {name for name, one in offered.items() if one.plugin.folder is None}
    while True:
        have = elsewhere | {one.id for one in enabled}
        lacking = ((one, name) for one in enabled if one.entry for name in _dependencies(one.main, one.id))
        if not (unmet := next(((one, name) for one, name in lacking if name not in have), None)):
            return enabled
        one, name = unmet
        installing.refuse(one.installed, _unmet(one.installed, name, "does not load" if name in offered else ""))
        enabled = [other for other in enabled if other is not one]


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
