"""What becomes of the skills of plugins and libraries once they are installed."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..agents import Agent, Announcement, Mount, Verdict
from ..lint import lint_marketplace, lint_plugin
from ..rules import Finding
from ..skills.plugins import Marketplace, Plugin


@dataclass(frozen=True, eq=False)
class PluginScan:
    plugin: Plugin
    paths: list[str]  # of its skills and commands
    announcements: dict[Agent, Announcement]  # with only this installed, from each agent that installs plugins
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Shipping:
    plugins: list[PluginScan]
    marketplaces: dict[Marketplace, tuple[Finding, ...]]
    verdicts: dict[str, dict[Agent, Verdict]]  # by a skill's path

    def findings(self) -> list[Finding]:
        """Those of marketplaces and plugins, each once."""
        groups = [*self.marketplaces.values(), *(plugin.findings for plugin in self.plugins)]
        return list(dict.fromkeys(finding for group in groups for finding in group))


def scan_shipping(mount: Mount, agents: Sequence[Agent]) -> Shipping:
    marketplaces = {one: lint_marketplace(mount, one) for one in mount.plugins.marketplaces}
    plugins = {
        plugin: PluginScan(
            plugin,
            [one.path for one in shipped],
            {
                agent: agent.announce_plugin(mount, plugin)
                for agent in agents
                if agent.plugins and plugin.folder is not None
            },
            (*(marketplaces[plugin.marketplace] if plugin.marketplace else ()), *lint_plugin(mount, plugin)),
        )
        for plugin, shipped in mount.shipped.items()
    }
    verdicts: dict[str, dict[Agent, Verdict]] = {}
    for one in mount.lookalikes:
        for agent in agents:
            if one.plugins and agent.plugins:
                announcement = plugins[one.plugins[0]].announcements[agent]
            elif one.in_library:
                announcement = agent.announce_skill(mount, one)
            else:
                continue
            verdicts.setdefault(one.path, {})[agent] = announcement.verdict(mount.tree, one.path)
    return Shipping(list(plugins.values()), marketplaces, verdicts)
