"""Start here: two screens for a new colleague, however large the catalog."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from ...agents import Agent, Status
from ...catalog import Located
from ...rules import Severity
from ...text import one_line, series
from ...tree import join, parent
from ..page import Page
from .context import Context, Link
from .install import Way, add_site_marketplace, plugin_ways, skill_ways
from .rows import Row, matching

_MOST_SKILLS, _MOST_PEOPLE, _MOST_SOURCES = 5, 4, 4
_MOST_SEARCHED = 50  # skills, for one that an agent can call


class Step(Struct):
    sentence: str
    link: Link
    ways: list[Way]


class StartPage(Struct):
    agents: dict[str, str]
    steps: list[Step]
    is_curated: bool
    skills: list[Link]
    calls: list[Way]
    people: list[Link]
    folders: list[Way]


def start_page(context: Context, rows: list[Row]) -> Page:
    usable = _spread([one for one in context.catalog.current() if _is_usable(one)])
    recommended = [one for one in usable if one.skill.curation.state == "recommended"]
    data = StartPage(
        agents=context.agents,
        steps=list(_steps(context, recommended + usable)),
        is_curated=bool(recommended),
        skills=[
            Link(one_line(skill.name, 64), context.urls.skill(scan, skill), one_line(skill.description, 400))
            for scan, skill in (recommended or usable)[:_MOST_SKILLS]
        ],
        calls=_calls(recommended + usable),
        people=_people(context, rows),
        folders=_folders(context),
    )
    summary = "How to set up, the skills to try first, how to call one, whom to ask, and how to add one."
    return context.top_page("start/", "Start here", "start.html", data, summary)


def _is_usable(one: Located) -> bool:
    scan, skill = one
    if skill.kind != "skill" or skill.curation.state in ("deprecated", "unlisted") or skill.copy_of:
        return False
    return any(verdict.status == Status.ANNOUNCED or verdict.typed for verdict in scan.leading(skill).values())


def _spread(skills: list[Located]) -> list[Located]:
    """One from each source in turn, and of each source the soundest first."""

    def doubts(one: Located) -> tuple[bool, int]:
        return one.skill.curation.state == "experimental", sum(
            each.severity != Severity.NOTE for each in one.skill.findings
        )

    by_source: dict[str, list[Located]] = {}
    for one in skills:
        by_source.setdefault(one.source, []).append(one)
    turns = zip_longest(*(sorted(some, key=doubts) for some in by_source.values()))
    return [one for turn in turns for one in turn if one]


def _steps(context: Context, usable: list[Located]) -> Iterator[Step]:
    """For a project's own skills, for plugins and for libraries, each with the first as an example."""
    urls, plugins = context.urls, Link("See the plugins", context.urls.own("plugins/"))
    if own := list(dict.fromkeys(one.source for one in usable if not one.skill.is_shipped)):
        sentence = (
            f"The skills of {series(own, _MOST_SOURCES)} need no installing: start your agent in that repository."
        )
        yield Step(sentence, Link("See what it is told", urls.own("announcements/")), [])
    if ways := list(add_site_marketplace(context)):
        yield Step(
            "Add this site as a marketplace, once. Then install any plugin or library skill by its name.", plugins, ways
        )
    elif example := next((one for one in usable if one.skill.plugins), None):
        plugin = next(one for one in example.scan.shipping.plugins if one.plugin is example.skill.plugins[0])
        ways = plugin_ways(context, example.scan, plugin)
        lead = f" For `{one_line(plugin.plugin.name, 64)}`:" if ways else ""
        yield Step(f"A plugin is a set of skills that you install once.{lead}", plugins, ways)
    if example := next((one for one in usable if one.skill.in_library), None):
        scan, skill = example
        ways = skill_ways(context, scan, skill, context.downloads.archive(scan.mount.tree, skill))
        sentence = f"Install a library's skill in your own repository, by the command on its page. For `{one_line(skill.name, 64)}`:"
        yield Step(sentence, Link("See the library", urls.index(show="in a library")), ways[:1])


def _calls(usable: list[Located]) -> list[Way]:
    """An example for each agent that lets a person call a skill by name."""
    typed: dict[Agent, str] = {}
    for scan, skill in usable[:_MOST_SEARCHED]:
        for agent, verdict in scan.leading(skill).items():
            if verdict.typed:
                typed.setdefault(agent, one_line(verdict.typed, 80))
    return _by_text(typed)


def _folders(context: Context) -> list[Way]:
    skills = [one.skill for one in context.catalog.current() if one.skill.kind == "skill"]
    if skills and all(skill.in_library and skill.folder for skill in skills):
        return [Way("the library", [], join(parent(skills[0].place), "my-skill/"))]
    return _by_text({agent: f"{agent.folders[0]}/my-skill/" for agent in context.catalog.agents})


def _by_text(texts: dict[Agent, str]) -> list[Way]:
    groups: dict[str, list[Agent]] = {}
    for agent, text in texts.items():
        groups.setdefault(text, []).append(agent)
    return [Way(series([one.title for one in some]), [one.id for one in some], text) for text, some in groups.items()]


def _people(context: Context, rows: list[Row]) -> list[Link]:
    contacts = Counter(one.skill.curation.contact for one in context.catalog.current() if one.skill.is_offered)
    people = [Link(contact) for contact, _ in contacts.most_common() if contact]
    for owner, _ in Counter(owner for row in rows for owner in row.facets["owner"]).most_common(_MOST_PEOPLE):
        people.append(Link(owner, context.urls.index(owner=owner), f"{len(matching(rows, {'owner': owner})):,}"))
    return people[:_MOST_PEOPLE]
