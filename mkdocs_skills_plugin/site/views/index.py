"""The front page: the catalog at a glance, then the list."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from ...catalog import Scan
from ...skills.skill import Skill
from ..environment import finder_script
from ..page import File, Page
from .announcements import Size, size
from .context import Context, Link
from .rows import ATTENTION, MISTAKE, Facets, Row, matching
from .word_index import described, mentioned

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
    by_url = {context.urls.skill(*one): one.skill for one in catalog.current()}
    skills = {row.number: by_url[row.url] for row in listed if row.url in by_url}
    counted = partial(_count, context, rows)
    budgeted = [
        agent for agent in catalog.agents if any(scan.announcements[agent].meter.limit for scan in catalog.first_scans)
    ]
    data_url, finder = context.urls.own("assets/rows.js"), finder_script()
    texts = [one.document.digest for one in skills.values()]
    key = context.renderer.key(rows, texts, finder, context.meanings and context.meanings.key)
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
        data_url=f"{data_url}?{key.hex()[:8]}",
        example_folder=catalog.agents[0].folders[0],
        has_dates=any(row.changed for row in rows),
    )
    page = context.top_page("", "Catalog", "index.html", data, "Every skill, with its status in each agent.")
    return page, {data_url: File(lambda: _data(context, rows, skills) + finder, key)} if rows else {}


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


def _data(context: Context, rows: list[Row], skills: dict[int, Skill]) -> bytes:
    """A script and not JSON, which a site opened from disk could not load."""
    home, fates = context.urls.own(), dict[str, tuple[int, dict[str, Facets]]]()
    entries = [
        {
            "number": row.number,
            "html": html,
            "name": row.name,
            "changed": row.changed,
            "facets": {facet: values for facet, values in row.facets.items() if values},
            "fate": fates.setdefault(repr(row.by_agent), (len(fates), row.by_agent))[0],
            **(
                {"refs": {ref: context.urls.public(url)[len(home) :] for ref, url in row.refs.items()}}
                if row.refs
                else {}
            ),
        }
        for row, html in zip(rows, context.renderer.each("row", rows, home), strict=True)
    ]
    own, in_text = described(rows), mentioned({number: skill.document.body for number, skill in skills.items()})
    texts = [f"{row.name}. {row.description} {row.when} {row.outline}" for row in rows]
    data = {
        "agents": context.agents,
        "fates": [fate for _, fate in fates.values()],
        "rows": entries,
        "described": own,
        "mentioned": in_text,
        "meanings": context.meanings and context.meanings.of(texts, own),
    }
    return f"window.skillsCatalog = {json.dumps(data, separators=(',', ':'))};\n".encode()
