"""The list of plugins."""

from collections.abc import Iterator

from msgspec import Struct

from ...text import one_line
from ..page import Page
from .context import Context, Link
from .install import Way, add_site_marketplace
from .plugin import PluginPage, plugin_page
from .rows import Row
from .verdicts import FindingView, finding_view


class PluginsPage(Struct):
    plugins: list[PluginPage]
    agents: dict[str, str]
    ways: list[Way]
    marketplace: str | None
    left_out: list[Link]
    findings: list[FindingView]  # of marketplaces


def plugin_pages(context: Context, rows: list[Row]) -> Iterator[Page]:
    """The list, which has each source at its first ref, and then each plugin."""
    catalog, marketplace, by_url = context.catalog, context.marketplace, _by_url(rows)
    pages = {scan: [plugin_page(context, scan, one, by_url) for one in scan.shipping.plugins] for scan in catalog.scans}
    firsts = catalog.first_scans
    findings = [finding_view(one) for scan in firsts for some in scan.shipping.marketplaces.values() for one in some]
    if any(pages.values()) or marketplace or findings:
        left_out = [offer for offer in (marketplace.offers if marketplace else ()) if offer.left_out]
        data = PluginsPage(
            plugins=sorted((one for scan in firsts for one in pages[scan]), key=lambda one: one.name.lower()),
            agents=context.agents,
            ways=list(add_site_marketplace(context)),
            marketplace=marketplace.name if marketplace else None,
            left_out=[
                Link(f"{one.scan.snapshot.source}/{one_line(one.item.name, 100)}", note=one.left_out)
                for one in left_out
            ],
            findings=findings,
        )
        yield context.top_page("plugins/", "Plugins", "plugins.html", data, "Every plugin, and how to install it.")
    for scan, some in pages.items():
        for one in some:
            summary = f"{one.description} (plugin, {one.source})" if scan in firsts else None
            yield context.page(one.url, one.name, "plugin.html", one, summary)


def _by_url(rows: list[Row]) -> dict[str, Row]:
    return {row.refs.get(ref, row.url): row for row in rows for ref in row.facets["ref"]}
