"""The front page: the catalog at a glance, then the list."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from ...catalog import Scan
from ..page import File, Page
from .announcements import Size, size
from .context import Context, Link
from .index_script import index_script
from .rows import ATTENTION, MISTAKE, Row, matching

_IN_THE_PAGE = 100  # rows. The script has them all, and without it the others are a list of names
_MOST_NAMED = 6
_MOST_TO_BROWSE = 6
_TROUBLES = {MISTAKE: {"show": MISTAKE}, "capped": {"status": "capped"}, "shadowed": {"status": "shadowed"}}


class Count(Struct):
    label: str
    number: int
    url: str


class Budgets(Struct):
    source: str
    sizes: list[Size]


class IndexPage(Struct):
    skills: Count
    commands: Count
    sources: list[str]
    agents: dict[str, str]
    headline: str | None  # of the change under review
    notices: list[Link]
    browse: dict[str, list[Count]]
    recommended: list[Row]
    all_recommended: Count
    attention: Count
    troubles: list[Count]
    budgeted: list[tuple[str, str]]  # the id and title of each agent that has a limit
    budgets: list[Budgets]
    rows: list[Row]
    other_names: list[Link]
    data_url: str
    example_folder: str
    has_dates: bool


def index_page(context: Context, rows: list[Row], headline: str | None) -> tuple[Page, dict[str, File]]:
    """The page, and its script, which holds every row."""
    catalog, listed = context.catalog, matching(rows, {})
    counted = partial(_count, context, rows)
    budgeted = [
        agent for agent in catalog.agents if any(scan.announcements[agent].meter.limit for scan in catalog.first_scans)
    ]
    data_url = context.urls.own("assets/rows.js")
    script, version = index_script(context, rows)
    data = IndexPage(
        skills=counted("skill", {"kind": "skill"}),
        commands=counted("command", {"kind": "command"}),
        sources=list(catalog.scans_by_source),
        agents=context.agents,
        headline=headline,
        notices=notices(catalog.scans),
        browse={
            title: counts
            for title, facet in (("Categories", "category"), ("Sources", "source"))
            if (counts := _largest(context, rows, facet))
        },
        recommended=matching(rows, {"state": "recommended"})[:_MOST_NAMED],
        all_recommended=counted("recommended", {"state": "recommended"}),
        attention=counted(ATTENTION, {"show": ATTENTION}),
        troubles=[one for label, filters in _TROUBLES.items() if (one := counted(label, filters)).number],
        budgeted=[(agent.id, agent.title) for agent in budgeted],
        budgets=[
            Budgets(
                scan.label,
                [size(scan.announcements[agent], context.urls.announcement(scan, agent)) for agent in budgeted],
            )
            for scan in catalog.first_scans
            if any(scan.announcements[agent].text for agent in budgeted)
        ],
        rows=listed[:_IN_THE_PAGE],
        other_names=[Link(row.name, row.url) for row in listed[_IN_THE_PAGE:]],
        data_url=f"{data_url}?{version}",
        example_folder=catalog.agents[0].folders[0],
        has_dates=any(row.changed for row in rows),
    )
    page = context.top_page("", "Catalog", "index.html", data, "Every skill, with its status in each agent.")
    return page, {data_url: script} if rows else {}


def notices(scans: list[Scan]) -> list[Link]:
    return [Link(scan.label, note=notice) for scan in scans for notice in scan.notices]


def _count(context: Context, rows: list[Row], label: str, filters: Mapping[str, str]) -> Count:
    """Made by the rule of the list that it leads to, so that the two agree."""
    return Count(label, len(matching(rows, filters)), context.urls.index(**filters))


def _largest(context: Context, rows: list[Row], facet: str) -> list[Count]:
    counts = Counter(
        value for value, _ in dict.fromkeys((value, row.number) for row in rows for value in row.facets[facet])
    )
    return [
        Count(value, number, context.urls.index(**{facet: value}))
        for value, number in counts.most_common(_MOST_TO_BROWSE)
    ]
