"""What authors put in their own pages: `<!-- skills:card refund -->`, and links such as `skill:refund`.

Both are found in the page's HTML, after its Markdown has been rendered. So skill text never meets the site's
extensions, and an example in code is left alone.
"""

import html
import re
import shlex
from collections.abc import Callable
from urllib.parse import unquote

from msgspec.structs import replace

from ..agents import AGENTS, Status
from ..catalog import Scan
from ..errors import SkillsError, suggest
from ..rendering.parts import anchor
from ..review import headline
from ..skills.skill import Skill, precedence
from .build import Site
from .urls import rooted
from .views.announcements import listing
from .views.rows import Row, matching

_EMBED = re.compile(
    r"<!--\s*(?P<prefix>skills?):\s*(?P<words>.*?)\s*-->"
    r'|(?P<tag><a\s(?:[^<>]*?\s)?)href="(?P<scheme>skills?):(?P<name>[^"#]*)(?:#(?P<fragment>[^"]*))?"',
    re.S,
)
_KINDS = ("list", "card", "announcement", "review")
_FILTERS = ("source", "ref", "agent", "status", "owner", "plugin", "tag", "kind", "category", "state")


def embed(site: Site, content: str, page_url: str, warn: Callable[[str], None]) -> str:
    def replacement(match: re.Match[str]) -> str:
        try:
            if match["tag"]:
                return match["tag"] + rooted(_link(site, match), page_url)
            if match["prefix"] == "skills":
                return site.renderer.render("embed.html", page_url, **_values(site, match["words"]))
            if match["words"].partition(" ")[0] in _KINDS:
                raise SkillsError(f"`skill:{match['words']}` lacks an s. An embed starts with `skills:`.")
            return match[0]
        except SkillsError as error:
            warn(str(error))
            return match["tag"] or ""

    return _EMBED.sub(replacement, content)


def _link(site: Site, match: re.Match[str]) -> str:
    name = unquote(html.unescape(match["name"]))
    if match["scheme"] != "skill":
        raise SkillsError(f"`skills:{name}` has an s too many. A link is written `skill:{name}`.")
    url, fragment = site.urls.skill(*_named(site, name)), unquote(html.unescape(match["fragment"] or ""))
    if fragment:
        ids = [heading.id for page in site.pages if page.url == url for heading in page.body().headings]
        if anchor(fragment) not in ids:
            near = suggest(fragment, (one.removeprefix(anchor("")) for one in ids))
            raise SkillsError(f"The skill `{name}` has no section `{fragment}`. {near}")
    return f'href="{site.urls.href(url)}{"#" + anchor(fragment) if fragment else ""}"'


def _values(site: Site, line: str) -> dict[str, object]:
    try:
        kind, *words = shlex.split(line) or [""]
    except ValueError:
        raise SkillsError(f"`skills:{line}` has a quote that is not closed.") from None
    filters = dict(word.split("=", 1) for word in words if "=" in word)
    names = [word for word in words if "=" not in word]
    if kind not in _KINDS:
        raise SkillsError(f"`skills:{kind}` is not an embed. {suggest(kind, _KINDS)}")
    if not (limit := filters.pop("limit", "100")).isdecimal():
        raise SkillsError("`limit` takes a number.")
    _require_known(site, filters)
    if kind == "review":
        return {"kind": kind, "headline": headline(site.review) if site.review else []}
    if kind != "list" and len(names) != 1:
        raise SkillsError(f"`skills:{kind}` takes one name.")
    if kind == "announcement":
        return {"kind": kind, **_announcement(site, names[0], filters)}
    rows = [_named_row(site, name, filters) for name in names] or matching(site.rows, filters)
    shown = [replace(row, url=row.refs.get(filters.get("ref", ""), row.url)) for row in rows[: int(limit)]]
    return {"kind": kind, "rows": shown, "total": len(rows), "all_url": site.urls.index(**filters)}


def _require_known(site: Site, filters: dict[str, str]) -> None:
    choices = {
        "agent": {agent.id for agent in site.catalog.agents},
        "status": set(map(str, Status)),
        "state": {"recommended", "experimental", "deprecated"},
        "source": set(site.catalog.scans_by_source),
    }
    for key, value in filters.items():
        if key not in _FILTERS:
            raise SkillsError(f"`{key}` is not a filter. {suggest(key, _FILTERS)}")
        if value not in (known := choices.get(key) or {one for row in site.rows for one in row.facets[key]}):
            raise SkillsError(f"No skill has the {key} `{value}`. {suggest(value, known)}")


def _named_row(site: Site, name: str, filters: dict[str, str]) -> Row:
    scan, skill = _named(site, f"{filters['source']}/{name}" if "source" in filters and "/" not in name else name)
    if not skill.is_offered:
        raise SkillsError(f"The skill `{name}` is unlisted, so it is in no list or card.")
    url = site.urls.skill(scan, skill)
    if row := next((row for row in site.rows if url in (row.url, *row.refs.values()) and row.passes(filters)), None):
        return row
    written = " ".join(f"{key}={value}" for key, value in filters.items())
    raise SkillsError(f"The skill `{name}` is filtered out by `{written}`.")


def _named(site: Site, name: str) -> tuple[Scan, Skill]:
    """By NAME or SOURCE/NAME. Among namesakes, the original, or in one source the one that agents read first."""
    spellings = [
        ((scan, skill), f"{prefix}{own}")
        for scan, skill in site.catalog.current()
        for prefix in ("", scan.snapshot.source + "/")
        for own in (skill.name, skill.stem)
    ]
    found = [place for place, spelling in spellings if spelling == name]
    if not found:
        known = (spelling for _, spelling in spellings if ("/" in spelling) == ("/" in name))
        raise SkillsError(f"There is no skill `{name}`. {suggest(name, known)}")
    # A copy or a plugin's command does not make a name ambiguous.
    found = [
        (scan, one) for scan, one in found if not one.copy_of and not (one.plugins and one.kind == "command")
    ] or found
    if len(sources := sorted({scan.snapshot.source for scan, _ in found})) > 1:
        choices = " or ".join(f"{one}/{name}" for one in sources)
        raise SkillsError(f"Several sources have a skill `{name}`. Write {choices}.")
    return min(found, key=lambda place: precedence(place[1]))


def _announcement(site: Site, name: str, filters: dict[str, str]) -> dict[str, object]:
    catalog, agents = site.catalog, {agent.id: agent for agent in site.catalog.agents}
    if setup := next((setup for setup in catalog.setups if setup.name == name), None):
        agent, announcement, label, url = setup.agent, setup.announcement, name, site.urls.setup(setup)
    elif name in agents:
        agent, scan = agents[name], _scan(site, filters)
        announcement, label, url = scan.announcements[agent], scan.label, site.urls.announcement(scan, agent)
    elif name in AGENTS:
        raise SkillsError(f"The catalog does not ask {name}. Add it to the plugin's `agents`.")
    else:
        near = suggest(name, [*agents, *(setup.name for setup in catalog.setups)])
        raise SkillsError(f"The catalog has no agent or setup `{name}`. {near}")
    return {"listing": listing(agent, announcement, label, url), "notes": announcement.notes, "text": announcement.text}


def _scan(site: Site, filters: dict[str, str]) -> Scan:
    for scan in site.catalog.scans:
        source, ref = scan.snapshot.source, scan.snapshot.ref
        if filters.get("source", source) == source and filters.get("ref", ref) == ref:
            return scan
    raise SkillsError(f"The source `{filters['source']}` is not read at `{filters['ref']}`. Add that to its `refs`.")
