"""Start here: two screens for a new colleague, however large the catalog."""

from collections import Counter
from itertools import zip_longest

from msgspec import Struct

from ...agents import Status
from ...catalog import Scan
from ...rules import Severity
from ...skills.skill import Skill
from ...text import one_line, series
from ..page import Page
from .context import Context, Link
from .install import Way, add_site_marketplace, plugin_ways, skill_ways
from .rows import Row, matching

_MOST_SKILLS, _MOST_PEOPLE, _MOST_SOURCES = 5, 4, 4


class Setup(Struct):
    sentence: str
    link: Link
    ways: list[Way]


class StartPage(Struct):
    agents: dict[str, str]
    setups: list[Setup]
    is_curated: bool
    skills: list[Link]
    calls: list[Way]
    people: list[Link]
    folders: list[Way]


def start_page(context: Context, rows: list[Row]) -> Page:
    usable = [(scan, skill) for scan, skill in context.catalog.current() if _is_usable(scan, skill)]
    recommended = [place for place in usable if place[1].curation.state == "recommended"]
    first = _spread(recommended or usable)[:_MOST_SKILLS]
    data = StartPage(
        agents=context.agents,
        setups=_setups(context, rows, _spread(recommended) + _spread(usable)),
        is_curated=bool(recommended),
        skills=[
            Link(one_line(one.name, 64), context.urls.skill(scan, one), one_line(one.description, 400))
            for scan, one in first
        ],
        calls=_calls(first + usable[:50]),
        people=_people(context, rows),
        folders=_folders(context),
    )
    summary = "How to set up, the skills to try first, how to call one, whom to ask, and how to add one."
    return context.top_page("start/", "Start here", "start.html", data, summary)


def _is_usable(scan: Scan, skill: Skill) -> bool:
    if skill.kind != "skill" or skill.curation.state in ("deprecated", "unlisted") or skill.copy_of:
        return False
    return any(one.status == Status.ANNOUNCED or one.typed for one in scan.leading(skill).values())


def _spread(places: list[tuple[Scan, Skill]]) -> list[tuple[Scan, Skill]]:
    """One from each source in turn, and of each source the soundest first."""
    by_source: dict[str, list[tuple[Scan, Skill]]] = {}
    for scan, skill in places:
        by_source.setdefault(scan.snapshot.source, []).append((scan, skill))
    for some in by_source.values():
        some.sort(
            key=lambda place: (
                place[1].curation.state == "experimental",
                sum(one.severity != Severity.NOTE for one in place[1].findings),
            )
        )
    return [place for turn in zip_longest(*by_source.values()) for place in turn if place]


def _setups(context: Context, rows: list[Row], usable: list[tuple[Scan, Skill]]) -> list[Setup]:
    urls, setups = context.urls, []
    if own := list(dict.fromkeys(scan.snapshot.source for scan, skill in usable if not skill.is_shipped)):
        sentence = (
            f"The skills of {series(own, _MOST_SOURCES)} need no installing: start your agent in that repository."
        )
        setups.append(Setup(sentence, Link("See what it is told", urls.own("announcements/")), []))
    if ways := list(add_site_marketplace(context)):
        sentence = "Add this site as a marketplace, once. Then you can install any plugin or library skill by its name."
        setups.append(Setup(sentence, Link("See the plugins", urls.own("plugins/")), ways))
    elif plugins := [(scan, skill.plugins[0]) for scan, skill in usable if skill.plugins]:
        scan, plugin = plugins[0]
        ways = plugin_ways(context, scan, next(one for one in scan.shipping.plugins if one.plugin is plugin))
        sentence = "A plugin is a set of skills that you install once." + (
            f" For `{one_line(plugin.name, 64)}`:" if ways else ""
        )
        setups.append(Setup(sentence, Link("See the plugins", urls.own("plugins/")), ways))
    if library := next(((scan, skill) for scan, skill in usable if skill.in_library), None):
        scan, skill = library
        ways = skill_ways(context, scan, skill, context.downloads.archive(scan.mount.tree, skill))
        sentence = f"A library's skill is installed into your own repository, by the command on its page. For `{one_line(skill.name, 64)}`:"
        plain = [way for way in ways if not way.agents] or ways
        setups.append(Setup(sentence, Link("See the library", urls.index(show="in a library")), plain[:1]))
    return setups


def _calls(places: list[tuple[Scan, Skill]]) -> list[Way]:
    """An example for each agent that lets a person call a skill by name."""
    typed = {
        agent: one.typed for scan, skill in reversed(places) for agent, one in scan.leading(skill).items() if one.typed
    }
    return _by_text({(agent.id, agent.title): one_line(text, 80) for agent, text in typed.items()})


def _folders(context: Context) -> list[Way]:
    skills = [skill for _, skill in context.catalog.current() if skill.kind == "skill"]
    if skills and all(skill.in_library and skill.folder for skill in skills):
        return [Way("the library", [], f"{(skills[0].folder or '').rpartition('/')[0]}/my-skill/".lstrip("/"))]
    return _by_text({(agent.id, agent.title): f"{agent.folders[0]}/my-skill/" for agent in context.catalog.agents})


def _by_text(texts: dict[tuple[str, str], str]) -> list[Way]:
    agents: dict[str, dict[str, str]] = {}
    for (id_, title), text in texts.items():
        agents.setdefault(text, {})[id_] = title
    return [Way(series(list(some.values())), list(some), text) for text, some in agents.items()]


def _people(context: Context, rows: list[Row]) -> list[Link]:
    contacts = Counter(skill.curation.contact for _, skill in context.catalog.current() if skill.is_offered)
    people = [Link(contact) for contact, _ in contacts.most_common() if contact]
    for owner, _ in Counter(owner for row in rows for owner in row.facets["owner"]).most_common(_MOST_PEOPLE):
        people.append(Link(owner, context.urls.index(owner=owner), f"{len(matching(rows, {'owner': owner})):,}"))
    return people[:_MOST_PEOPLE]
