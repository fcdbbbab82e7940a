"""The text that each agent is given, and the list of those texts."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from ...advice.budget import budget_of
from ...agents import Agent, Announcement, Mount, Status, Verdict
from ...catalog import Scan, SetupScan, shown
from ...skills.skill import Skill
from ...text import encodable, one_line
from ..page import File, Page
from .budget import BudgetView, budget_view
from .context import Context, Link

_HEADINGS = {
    Status.CAPPED: "Below the cut",
    Status.ANNOUNCED: "Announced",
    Status.DEFERRED: "What surfaces later",
    Status.HIDDEN: "Hidden",
    Status.SHADOWED: "Shadowed",
    Status.IGNORED: "Ignored",
}


class Size(Struct):
    used: int
    limit: int | None
    unit: str
    is_empty: bool
    url: str


class Brief(Struct):
    """An announcement, in brief."""

    agent: str
    agent_id: str
    label: str
    url: str
    is_exact: bool
    warning: str
    size: Size


class Cause(Struct):
    """The files that have one status for one reason. What they have in common is said once."""

    reason: str
    message: str
    fix: str
    is_problem: bool
    members: list[Link]


class Section(Struct):
    id: str
    heading: str
    skills: int
    commands: int
    causes: list[Cause]


class SetupTable(Struct):
    """The setups of one agent, side by side."""

    setups: list[Link]
    rows: dict[str, list[str]]


class AnnouncementPage(Struct):
    title: str
    listing: Brief
    version: str
    others: list[Link]
    notices: list[Link]
    notes: list[str]
    options: SetupTable | None
    budget: BudgetView | None
    text: str
    view_url: str
    surroundings: str
    folders: list[str]
    sections: list[Section]
    lists: dict[str, list[str]]
    resources: str
    assumptions: list[str]


class Overview(Struct):
    listing: Brief
    counts: list[Link]


class _Entry(NamedTuple):
    verdict: Verdict
    scan: Scan
    skill: Skill | None


def size(announcement: Announcement, url: str) -> Size:
    return Size(*announcement.meter, is_empty=not announcement.text, url=url)


def listing(agent: Agent, announcement: Announcement, label: str, url: str) -> Brief:
    is_exact = announcement.evidence == "recorded"
    return Brief(agent.title, agent.id, label, url, is_exact, announcement.warning, size(announcement, url))


def announcement_pages(context: Context) -> Iterator[Page]:
    """The list, then each announcement."""
    catalog = context.catalog
    setups = [_page(context, one.agent, one.announcement, one.mounts, one) for one in catalog.setups]
    scans = {
        scan.label: [_page(context, agent, one, {scan.mount: scan}, None) for agent, one in scan.announcements.items()]
        for scan in catalog.scans
    }
    groups = ({"Setups": setups} if setups else {}) | scans
    overview = {title: [Overview(one.listing, _counts(one)) for one in pages] for title, pages in groups.items()}
    summary = "The text that each agent is given."
    yield context.top_page("announcements/", "Announcements", "announcements.html", overview, summary)
    for data in [*(one for pages in scans.values() for one in pages), *setups]:
        yield context.page(data.listing.url, data.title, "announcement.html", data)


def _counts(page: AnnouncementPage) -> list[Link]:
    return [
        Link(f"{one.skills:,} {one.id}", f"{page.listing.url}#{one.id}", one.id) for one in page.sections if one.skills
    ]


def _page(
    context: Context, agent: Agent, announcement: Announcement, mounts: dict[Mount, Scan], setup: SetupScan | None
) -> AnnouncementPage:
    urls, first = context.urls, next(iter(mounts.values()))
    url, label = (urls.setup(setup), setup.name) if setup else (urls.announcement(first, agent), first.label)
    data, text_url = encodable(announcement.text).encode(), url[:-1] + ".txt"
    context.downloads.files[text_url] = File(lambda: data)
    entries = [
        _Entry(verdict, scan, skill)
        for verdict, scan, skill in shown(announcement, mounts)
        if announcement.verdict(scan.mount.tree, verdict.place.real.path) is verdict
    ]
    return AnnouncementPage(
        title=f"{agent.title}: {label}",
        listing=listing(agent, announcement, label, url),
        version=announcement.version,
        others=[]
        if setup
        else [Link(one.title, urls.announcement(first, one)) for one in context.catalog.agents if one is not agent],
        notices=[Link(scan.label, note=notice) for scan in mounts.values() for notice in scan.notices],
        notes=list(announcement.notes),
        options=_options(context, agent) if setup else None,
        budget=budget_view(context, budget_of(agent, announcement, mounts)),
        text=announcement.text,
        view_url=context.downloads.viewable(text_url),
        surroundings=agent.surroundings,
        folders=list(agent.folders),
        sections=list(_sections(context, entries)),
        lists={name: names for name, names in announcement.lists.items() if names},
        resources=json.dumps(announcement.resources, indent=2) if announcement.resources else "",
        assumptions=list(agent.assumptions),
    )


def _options(context: Context, agent: Agent) -> SetupTable:
    setups = [setup for setup in context.catalog.setups if setup.agent is agent]
    rows = {
        "mounts": [", ".join(f"{scan.label} at {mount.path}" for mount, scan in one.mounts.items()) for one in setups]
    }
    for key in dict.fromkeys(key for one in setups for key in one.options):
        rows[key] = [json.dumps(one.options[key], default=str) if key in one.options else "" for one in setups]
    return SetupTable([Link(one.name, context.urls.setup(one)) for one in setups], rows)


def _sections(context: Context, entries: list[_Entry]) -> Iterator[Section]:
    for status, heading in _HEADINGS.items():
        some = [entry for entry in entries if entry.verdict.status == status]
        by_reason: dict[str, list[_Entry]] = {}
        for entry in sorted(some, key=lambda entry: not entry.verdict.mistake):
            by_reason.setdefault(entry.verdict.reason, []).append(entry)
        commands = sum(bool(entry.skill and entry.skill.kind == "command") for entry in some)
        if some:
            causes = [_cause(context, alike) for alike in by_reason.values()]
            yield Section(status.value, heading, len(some) - commands, commands, causes)


def _cause(context: Context, entries: list[_Entry]) -> Cause:
    first = entries[0].verdict
    message = first.message if all(entry.verdict.message == first.message for entry in entries) else ""
    fix = first.fix if all(entry.verdict.fix == first.fix for entry in entries) else ""
    members = []
    for verdict, scan, skill in entries:
        own = ["" if message else verdict.message, verdict.fix if verdict.is_problem and not fix else ""]
        note = " ".join(filter(None, [*own, "This is uncertain." if verdict.uncertain else ""]))
        name = one_line(skill.name if skill else verdict.name or verdict.place.path, 100)
        members.append(Link(name, context.urls.skill(scan, skill) if skill else None, note))
    return Cause(first.reason, message, fix, first.is_problem, members)
