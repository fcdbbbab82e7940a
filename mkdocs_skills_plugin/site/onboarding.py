"""What the "Start here" page says of each source."""

from collections import Counter
from typing import NamedTuple

from ..agents import Status, layout
from ..catalog import Catalog, Scan
from ..skills.skill import Skill


class Usable(NamedTuple):
    skill: Skill
    automatic: list[str]  # the agents that are told of it when they start
    triggers: list[str]
    typed: dict[str, list[str]]  # what to type, and in which agents


class Tour(NamedTuple):
    scan: Scan
    groups: dict[str, list[Usable]]
    owners: list[tuple[str, int]]
    unused: int  # skills that no agent loads, plugins aside


def tours(catalog: Catalog) -> list[Tour]:
    """Each source at its first ref."""
    first: dict[str, Scan] = {}
    for scan in catalog.scans:
        first.setdefault(scan.snapshot.source, scan)
    return [_tour(scan) for scan in first.values()]


def _tour(scan: Scan) -> Tour:
    groups: dict[tuple[int, str], list[Usable]] = {}
    unused = 0
    for skill in sorted(scan.skills.values(), key=lambda skill: skill.name.lower()):
        verdicts = scan.verdicts(skill)
        typed: dict[str, list[str]] = {}
        for agent, verdict in verdicts.items():
            if verdict.typed:
                typed.setdefault(verdict.typed, []).append(agent.title)
        automatic = [agent.title for agent, verdict in verdicts.items() if verdict.status == Status.ANNOUNCED]
        triggers = list(dict.fromkeys(verdict.trigger for verdict in verdicts.values() if verdict.trigger))
        if automatic or triggers or typed or skill.plugin:
            groups.setdefault(_group(skill), []).append(Usable(skill, automatic, triggers, typed))
        else:
            unused += skill.kind == "skill"
    owners = Counter(owner for skill in scan.skills.values() for owner in skill.owners)
    return Tour(scan, {name: groups[rank, name] for rank, name in sorted(groups)}, owners.most_common(8), unused)


def _group(skill: Skill) -> tuple[int, str]:
    parts = layout().split(skill.routes[0])
    if skill.kind == "command":
        return 4, "Commands"
    if skill.plugin:
        return 3, f"Plugin {skill.plugin}"
    if parts and parts[0]:
        return 2, f"When working in {parts[0]}/"
    return (1, f"Tagged {skill.curation.tags[0]}") if skill.curation.tags else (0, "Skills")
