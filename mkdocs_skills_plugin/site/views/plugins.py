"""The page of each plugin, and the list of them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ...agents import Agent, Announcement
from ...catalog import PluginScan, Scan, tally
from ...rules import Severity
from ...skills.plugins import Plugin
from ...text import count, one_line, tokens
from ...tree import join, tidy
from ..page import Page
from .announcements import Size, size
from .context import Context, Link
from .facts import Fact, fact, source_fact
from .install import Way, add_site_marketplace, plugin_ways
from .rows import Row
from .verdicts import FindingView, finding_view


class Added(Struct):
    """What one agent gains from a plugin."""

    agent: str
    agent_id: str
    counts: list[tuple[str, str]]  # some words, and their tone
    text: str
    tokens: int
    size: Size
    notes: list[str]


class PluginPage(Struct):
    name: str
    url: str
    description: str
    source: str
    contents: str
    agents: dict[str, str]
    added: list[Added]
    findings: list[FindingView]
    errors: int
    ways: list[Way]
    left_out: str  # of the site's marketplace
    elsewhere: Link | None
    starts: list[tuple[str, str, str]]  # a kind, a name and a command
    skills: list[Row]
    commands: list[Row]
    facts: list[Fact]


class Listed(Struct):
    name: str
    url: str
    description: str
    source: str
    contents: str
    errors: int
    added: list[tuple[str, str, list[tuple[str, str]], int]]


class PluginsPage(Struct):
    plugins: list[Listed]
    agents: dict[str, str]
    ways: list[Way]
    marketplace: str | None
    left_out: list[Link]
    findings: list[FindingView]


def plugin_pages(context: Context, rows: list[Row]) -> Iterator[Page]:
    """The list, then each plugin."""
    by_url = {url: row for row in reversed(rows) for url in (*row.refs.values(), row.url)} | {
        row.url: row for row in rows
    }
    offers = context.marketplace.offers if context.marketplace else []
    reasons = {offer.item: offer.left_out for offer in offers}
    pages = {
        scan: [_plugin_page(context, scan, one, by_url, reasons.get(one.plugin, "")) for one in scan.shipping.plugins]
        for scan in context.catalog.scans
    }
    firsts = context.catalog.first_scans
    findings = [finding_view(one) for scan in firsts for some in scan.shipping.marketplaces.values() for one in some]
    if any(pages.values()) or context.marketplace or findings:
        data = PluginsPage(
            plugins=sorted((_listed(one) for scan in firsts for one in pages[scan]), key=lambda one: one.name.lower()),
            agents=context.agents,
            ways=list(add_site_marketplace(context)),
            marketplace=context.marketplace.name if context.marketplace else None,
            left_out=[
                Link(f"{one.scan.snapshot.source}/{one_line(one.item.name, 100)}", None, one.left_out)
                for one in offers
                if one.left_out
            ],
            findings=findings,
        )
        yield context.top_page("plugins/", "Plugins", "plugins.html", data, "Every plugin, and how to install it.")
    for scan, some in pages.items():
        for one in some:
            summary = f"{one.description} (plugin, {one.source})" if scan in firsts else None
            yield context.page(one.url, one.name, "plugin.html", one, summary)


def _listed(page: PluginPage) -> Listed:
    added = [(one.agent, one.agent_id, one.counts, one.tokens) for one in page.added]
    return Listed(page.name, page.url, one_line(page.description, 300), page.source, page.contents, page.errors, added)


def _plugin_page(context: Context, scan: Scan, one: PluginScan, rows: dict[str, Row], left_out: str) -> PluginPage:
    plugin, snapshot, url = one.plugin, scan.snapshot, context.urls.plugin(scan, one.plugin)
    urls = [context.urls.skill(scan, scan.skills[path]) for path in one.paths if path in scan.skills]
    members = [rows[url] for url in urls if url in rows]
    skills, commands = [row for row in members if not row.is_command], [row for row in members if row.is_command]
    amounts = [count(len(some), noun) for noun, some in (("skill", skills), ("command", commands)) if some]
    folder = plugin.folder
    is_there = folder is not None and snapshot.tree.is_folder(folder)
    facts = [
        fact("Version", plugin.value("version")),
        fact(
            "Owner",
            ", ".join(scan.owners.of(next(iter(plugin.manifests.values())).path if plugin.manifests else f"{folder}/"))
            if is_there
            else "",
        ),
        fact("Author", plugin.author),
        fact("Marketplace", plugin.marketplace.name if plugin.marketplace else None),
        source_fact(scan, not (is_there and folder) or snapshot.is_committed(folder)),
        Fact("Path", [Link(folder or ".")] if is_there else [], is_code=True, hosted=snapshot.host_url(folder or "")),
    ]
    return PluginPage(
        name=one_line(plugin.name, 100),
        url=url,
        description=plugin.value("description"),
        source=scan.label,
        contents=", ".join(amounts) or ("in another repository" if folder is None else "no skills"),
        agents=context.agents,
        added=[_added(scan, one, agent, announcement, url) for agent, announcement in one.announcements.items()],
        findings=list(map(finding_view, one.findings)),
        errors=sum(finding.severity == Severity.ERROR for finding in one.findings),
        ways=plugin_ways(context, scan, one),
        left_out=left_out,
        elsewhere=_elsewhere(context, plugin),
        starts=[(each.kind, one_line(each.name, 100), one_line(each.command, 400)) for each in plugin.components],
        skills=skills,
        commands=commands,
        facts=[each for each in facts if each.values],
    )


def _elsewhere(context: Context, plugin: Plugin) -> Link | None:
    """The repository that it is in, linked if that is a source too."""
    if not (remote := plugin.remote):
        return None
    for scan in context.catalog.first_scans:
        if scan.snapshot.address and remote.is_at(scan.snapshot.address.url):
            same = (
                one
                for one in scan.mount.plugins
                if one.folder is not None and join(scan.snapshot.root, one.folder) == tidy(remote.path or ".")
            )
            found = next(same, None)
            return Link(
                scan.snapshot.source,
                context.urls.plugin(scan, found) if found else context.urls.index(source=scan.snapshot.source),
            )
    return Link(one_line(re.sub("(?<=//)[^/]*@", "", remote.url), 200))


def _added(scan: Scan, one: PluginScan, agent: Agent, announcement: Announcement, url: str) -> Added:
    verdicts = [announcement.verdict(scan.mount.tree, path) for path in one.paths]
    mistaken = {verdict.status for verdict in verdicts if verdict.mistake}
    counts = [
        (f"{number:,} {status}", "mistake" if status in mistaken else status.value)
        for status, _, number in tally(verdicts)
    ]
    notes = [announcement.warning] if announcement.warning else []
    return Added(
        agent.title, agent.id, counts, announcement.text, tokens(len(announcement.text)), size(announcement, url), notes
    )
