"""The page of one plugin."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from ...agents import Agent
from ...catalog import PluginScan, Scan
from ...rules import Severity
from ...skills.plugins import Plugin
from ...text import count, one_line
from ...tree import join, tidy
from .announcements import Size, size
from .context import Context, Link
from .facts import Fact, fact, source_fact
from .install import Way, plugin_ways
from .rows import Row
from .verdicts import FindingView, finding_view, tone


class Addition(Struct):
    """What one agent gains from a plugin."""

    agent: str
    agent_id: str
    counts: list[tuple[str, str]]  # some words, and their tone
    text: str
    size: Size
    notes: list[str]


class PluginPage(Struct):
    name: str
    url: str
    description: str
    source: str
    contents: str
    agents: dict[str, str]
    added: list[Addition]
    findings: list[FindingView]
    errors: list[str]
    ways: list[Way]
    left_out: str  # of the site's marketplace
    elsewhere: Link | None
    starts: list[tuple[str, str, str]]  # a kind, a name and a command
    skills: list[Row]
    commands: list[Row]
    facts: list[Fact]


def plugin_page(context: Context, scan: Scan, one: PluginScan, rows: Mapping[str, Row]) -> PluginPage:
    """`rows` are by the URL of their skill."""
    plugin, url = one.plugin, context.urls.plugin(scan, one.plugin)
    urls = [context.urls.skill(scan, scan.skills[path]) for path in one.paths if path in scan.skills]
    members = [replace(rows[url], url=url) for url in urls if url in rows]
    skills, commands = [row for row in members if not row.is_command], [row for row in members if row.is_command]
    amounts = [count(len(some), noun) for noun, some in (("skill", skills), ("command", commands)) if some]
    offers = context.marketplace.offers if context.marketplace else []
    return PluginPage(
        name=one_line(plugin.name, 100),
        url=url,
        description=plugin.value("description"),
        source=scan.label,
        contents=", ".join(amounts) or ("in another repository" if plugin.folder is None else "no skills"),
        agents=context.agents,
        added=[_addition(scan, one, agent, url) for agent in one.announcements],
        findings=list(map(finding_view, one.findings)),
        errors=[finding.message for finding in one.findings if finding.severity == Severity.ERROR],
        ways=plugin_ways(context, scan, one),
        left_out=next((offer.left_out for offer in offers if offer.item is plugin), ""),
        elsewhere=_elsewhere(context, plugin),
        starts=[(each.kind, one_line(each.name, 100), one_line(each.command, 400)) for each in plugin.components],
        skills=skills,
        commands=commands,
        facts=[each for each in _facts(scan, plugin) if each.values],
    )


def _facts(scan: Scan, plugin: Plugin) -> Iterator[Fact]:
    snapshot, folder = scan.snapshot, plugin.folder
    yield fact("Version", plugin.value("version"))
    yield fact("Author", plugin.author)
    yield fact("Marketplace", plugin.marketplace.name if plugin.marketplace else None)
    if folder is not None and snapshot.tree.is_folder(folder):
        owned = next((manifest.path for manifest in plugin.manifests.values()), join(folder, "skills"))
        yield fact("Owner", ", ".join(scan.owners.of(owned)))
        yield source_fact(scan, is_committed=not folder or snapshot.is_committed(folder))
        yield Fact("Path", [Link(folder or ".")], is_code=True, hosted=snapshot.host_url(folder))


def _elsewhere(context: Context, plugin: Plugin) -> Link | None:
    """The repository that it is in, linked if that is a source too."""
    if not (remote := plugin.remote):
        return None
    for scan in context.catalog.first_scans:
        snapshot = scan.snapshot
        if snapshot.address and remote.is_at(snapshot.address.url):
            there = {join(snapshot.root, one.folder): one for one in scan.mount.plugins if one.folder is not None}
            same = there.get(tidy(remote.path or "."))
            return Link(
                snapshot.source, context.urls.plugin(scan, same) if same else context.urls.index(source=snapshot.source)
            )
    return Link(one_line(re.sub("(?<=//)[^/]*@", "", remote.url), 200))  # without any token


def _addition(scan: Scan, one: PluginScan, agent: Agent, url: str) -> Addition:
    announcement = one.announcements[agent]
    verdicts = [announcement.verdict(scan.mount.tree, path) for path in one.paths]
    tones = Counter((verdict.status, tone(verdict)) for verdict in verdicts)
    counts = [(f"{number:,} {status}", shade) for (status, shade), number in sorted(tones.items())]
    notes = [] if announcement.text else list(filter(None, [announcement.warning, *announcement.notes]))  # why not
    return Addition(agent.title, agent.id, counts, announcement.text, size(announcement, url), notes)
