"""The table of `scan`: a row for each skill, and a column for each agent."""

from collections.abc import Iterator
from typing import NamedTuple

from click import style

from ..agents import Agent, Status, Verdict
from ..catalog import Scan
from ..skills.skill import Skill
from ..text import count, one_line
from ..tree import join

_COLOURS = {Status.ANNOUNCED: "green", Status.CAPPED: "yellow", Status.SHADOWED: "yellow", Status.DEFERRED: "cyan"}
_NAME_WIDTH = 40
_MOST_ROWS = 100  # past this, skills that lie together and fare alike share a row
_LEGEND = {
    "!": "! a mistake",
    "elsewhere": "elsewhere: meant for another agent or folder",
    "+": "+ once installed",
    "*": "* shortened",
}


class _Cell(NamedTuple):
    word: str
    colour: str | None


class _Row(NamedTuple):
    name: str
    cells: tuple[_Cell, ...]
    place: str


def table(scan: Scan, agents: list[Agent]) -> Iterator[str]:
    rows = _rows(scan)
    width = max(len("skill"), *(len(row.name) for row in rows))
    widths = [max(len(agent.id), *(len(row.cells[index].word) for row in rows)) for index, agent in enumerate(agents)]
    heads = (agent.id.ljust(each) for agent, each in zip(agents, widths, strict=True))
    yield style("  ".join(["skill".ljust(width), *heads, "path"]), dim=True)
    for row in rows:
        cells = (
            style(word.ljust(each), fg=colour, dim=not colour or None)
            for (word, colour), each in zip(row.cells, widths, strict=True)
        )
        yield "  ".join([row.name.ljust(width), *cells, style(one_line(row.place), dim=True)])
    words = " ".join({cell.word for row in rows for cell in row.cells})
    if legend := [meaning for mark, meaning in _LEGEND.items() if mark in words]:
        yield style("   ".join(legend), dim=True)
    if len(rows) < len(scan.skills):
        yield style("Skills that lie together and fare alike share a row. --json lists each.", dim=True)


def colour(verdict: Verdict) -> str | None:
    return "red" if verdict.mistake else _COLOURS.get(verdict.status)


def _rows(scan: Scan) -> list[_Row]:
    groups: dict[tuple[str, tuple[_Cell, ...], str], list[Skill]] = {}
    for skill in scan.skills.values():
        cells = tuple(_Cell(_word(verdict), colour(verdict)) for verdict in scan.leading(skill).values())
        area = _area(scan, skill) if len(scan.skills) > _MOST_ROWS else skill.path
        groups.setdefault((skill.kind, cells, area), []).append(skill)
    return [_row(skills, cells, area) for (_, cells, area), skills in groups.items()]


def _row(skills: list[Skill], cells: tuple[_Cell, ...], area: str) -> _Row:
    first = skills[0]
    if len(skills) > 1:
        return _Row(f"({count(len(skills), first.kind)})", cells, f"{area}/")
    name = f"/{first.name}" if first.kind == "command" else first.name
    return _Row(one_line(name, _NAME_WIDTH), cells, first.place)


def _area(scan: Scan, skill: Skill) -> str:
    parts = scan.mount.layout.split(skill.path)
    return join(parts.above, parts.folder) if parts else skill.path.partition("/")[0]


def _word(verdict: Verdict) -> str:
    if verdict.is_shipped:
        return verdict.label.replace(" a ", " ")
    if verdict.is_for_elsewhere:
        return "elsewhere"
    marks = {"*": verdict.shortened, "+": verdict.once_installed, "!": verdict.mistake}
    return verdict.status + "".join(mark for mark, applies in marks.items() if applies)
