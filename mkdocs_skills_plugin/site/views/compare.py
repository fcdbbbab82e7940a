"""Skills down, and agents across."""

from msgspec import Struct

from ...agents import Verdict
from ...text import one_line
from ..page import Page
from .context import Context
from .rows import is_disputed
from .verdicts import label, tone

_PLAIN = {
    "other-agent": "in another agent's folder",
    "other-working-folder": "for a start in another folder",
    "command": "it reads no commands",
}


class Cell(Struct):
    label: str
    tone: str
    why: str


class Compared(Struct):
    name: str
    url: str
    where: str
    is_disputed: bool
    cells: list[Cell]


class ComparePage(Struct):
    agents: dict[str, str]
    rows: list[Compared]
    disputed: int


def compare_page(context: Context) -> Page:
    rows = []
    for scan, skill in sorted(context.catalog.current(), key=lambda one: one.skill.name.lower()):
        if skill.kind == "skill" and skill.is_offered:
            verdicts = scan.leading(skill).values()
            cells = [Cell(label(one), tone(one), _why(one)) for one in verdicts]
            url, where = context.urls.skill(scan, skill), f"{scan.label}: {skill.place}"
            rows.append(Compared(one_line(skill.name, 64), url, where, is_disputed(verdicts), cells))
    data = ComparePage(context.agents, rows, sum(row.is_disputed for row in rows))
    return context.top_page("compare/", "Compare agents", "compare.html", data, "Where agents disagree.")


def _why(verdict: Verdict) -> str:
    """In a few words: the skill's page has the whole reason."""
    if verdict.reason in ("listed", "shortened") or verdict.is_shipped:
        return ""
    return _PLAIN.get(verdict.reason, verdict.reason.replace("-", " "))
