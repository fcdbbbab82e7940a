"""What authors put in their own pages: `<!-- skills:card refund -->`, and links such as `skill:refund`.

Both are found in the page's HTML, after its Markdown has been rendered. So skill text never meets the site's
extensions, and an example in a code block is left alone.
"""

import html
import re
import shlex
from collections.abc import Callable
from urllib.parse import unquote

from ..agents import AGENTS, Status
from ..errors import SkillsError, suggest
from ..rendering.parts import anchor
from .build import Site
from .rows import Row
from .urls import precedence, rooted

_EMBED = re.compile(
    r'<!--\s*skills:\s*(?P<words>.*?)\s*-->|href="skill:(?P<name>[^"#]*)(?:#(?P<fragment>[^"]*))?"', re.S
)
_FILTERS = ("source", "ref", "agent", "status", "owner", "plugin", "tag", "kind")


def embed(site: Site, content: str, page_url: str, warn: Callable[[str], None]) -> str:
    def replacement(match: re.Match[str]) -> str:
        try:
            if match["words"] is not None:
                return site.render("embed.html", page_url, **_values(site, match["words"]))
            row = _named(site.rows, unquote(html.unescape(match["name"])))
            fragment = "#" + anchor(match["fragment"]) if match["fragment"] else ""
            return rooted(f'href="{site.urls.href(site.urls.skill(row.scan, row.skill))}{fragment}"', page_url)
        except SkillsError as error:
            warn(str(error))
            return ""

    return _EMBED.sub(replacement, content)


def _values(site: Site, line: str) -> dict[str, object]:
    try:
        kind, *words = shlex.split(line) or [""]
    except ValueError:
        raise SkillsError(f"`skills:{line}` has a quote that is not closed.") from None
    filters = dict(word.split("=", 1) for word in words if "=" in word)
    names = [word for word in words if "=" not in word]
    if not (limit := filters.pop("limit", "100")).isdecimal():
        raise SkillsError("`limit` takes a number.")
    rows = _filtered(site, filters)
    listing = {"kind": kind, "limit": int(limit), "filters": filters}
    if kind == "list":
        return {**listing, "rows": [_named(rows, name) for name in names] or rows}
    if kind not in ("card", "announcement"):
        raise SkillsError(f"`skills:{kind}` is not an embed. {suggest(kind, ('list', 'card', 'announcement'))}")
    if len(names) != 1:
        raise SkillsError(f"`skills:{kind}` takes one name.")
    if kind == "card":
        return {**listing, "rows": [_named(rows, names[0])]}
    return {"kind": kind, **_announcement(site, names[0], filters)}


def _filtered(site: Site, filters: dict[str, str]) -> list[Row]:
    """Each skill once, at the first ref that passes."""
    choices = {"agent": {agent.id for agent in site.catalog.agents}, "status": set(map(str, Status))}
    for key, value in filters.items():
        if key not in _FILTERS:
            raise SkillsError(f"`{key}` is not a filter. {suggest(key, _FILTERS)}")
        if value not in (known := choices.get(key) or {one for row in site.rows for one in row.facets[key]}):
            raise SkillsError(f"No skill has the {key} `{value}`. {suggest(value, known)}")
    first: dict[int, Row] = {}
    for row in site.rows:
        statuses = {
            verdict.status for agent, verdict in row.verdicts.items() if filters.get("agent", agent.id) == agent.id
        }
        has_status = (
            filters["status"] in statuses
            if "status" in filters
            else "agent" not in filters or statuses != {Status.IGNORED}
        )
        if has_status and all(value in row.facets[key] for key, value in filters.items() if key not in choices):
            first.setdefault(row.number, row.at(filters.get("ref")))
    return list(first.values())


def _named(rows: list[Row], name: str) -> Row:
    """By NAME or SOURCE/NAME. Among namesakes in one source, the one that agents read first."""
    spellings = [
        (row, f"{prefix}{own}")
        for row in rows
        for prefix in ("", row.scan.snapshot.source + "/")
        for own in (row.skill.name, row.skill.stem)
    ]
    found = [row for row, spelling in spellings if spelling == name]
    if not found:
        known = (spelling for _, spelling in spellings if ("/" in spelling) == ("/" in name))
        raise SkillsError(f"There is no skill `{name}`. {suggest(name, known)}")
    if len(sources := sorted({row.scan.snapshot.source for row in found})) > 1:
        raise SkillsError(
            f"Several sources have a skill `{name}`. Write {' or '.join(f'{one}/{name}' for one in sources)}."
        )
    return min(found, key=lambda row: precedence(row.skill))


def _announcement(site: Site, name: str, filters: dict[str, str]) -> dict[str, object]:
    catalog = site.catalog
    for setup in catalog.setups:
        if setup.name == name:
            return {
                "agent": setup.agent,
                "announcement": setup.announcement,
                "url": site.urls.setup(setup),
                "label": name,
            }
    agents = {agent.id: agent for agent in catalog.agents}
    if name in AGENTS and name not in agents:
        raise SkillsError(f"The catalog does not ask {name}. Add it to the plugin's `agents`.")
    if name not in agents:
        raise SkillsError(
            f"The catalog has no agent or setup `{name}`. {suggest(name, [*agents, *(one.name for one in catalog.setups)])}"
        )
    for scan in catalog.scans:
        if all(
            filters.get(key, value) == value
            for key, value in (("source", scan.snapshot.source), ("ref", scan.snapshot.ref))
        ):
            agent = agents[name]
            return {
                "agent": agent,
                "announcement": scan.announcements[agent],
                "url": site.urls.announcement(scan, agent),
                "label": scan.label,
            }
    raise SkillsError(f"The source `{filters['source']}` is not read at `{filters['ref']}`. Add that to its `refs`.")
