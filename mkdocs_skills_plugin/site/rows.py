"""The catalog as rows: one for each version of a skill, however many refs hold that version."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..agents import Agent, Status, Verdict
from ..catalog import Catalog, Scan
from ..review import Review
from ..rules import Severity
from ..skills.skill import Skill


class Consensus(NamedTuple):
    """Agents that say the same of a skill."""

    verdict: Verdict
    agents: list[Agent]


def grouped(verdicts: dict[Agent, Verdict], by_reason: bool) -> list[Consensus]:
    groups: dict[object, Consensus] = {}
    for agent, one in verdicts.items():
        key = (one.message, one.fix) if by_reason else (one.shortened, one.mistake, one.is_shipped)
        groups.setdefault((one.status, key), Consensus(one, [])).agents.append(agent)
    return sorted(groups.values(), key=lambda group: list(Status).index(group.verdict.status))


@dataclass(frozen=True, eq=False)
class Row:
    places: list[tuple[Scan, Skill]]  # at each ref that has this version
    verdicts: dict[Agent, Verdict]
    number: int  # the same for every version of one skill
    is_first: bool
    change: str  # what the change under review does to it

    @property
    def scan(self) -> Scan:
        return self.places[0][0]

    @property
    def skill(self) -> Skill:
        return self.places[0][1]

    def at(self, ref: str | None) -> "Row":
        return replace(self, places=[place for place in self.places if ref in (None, place[0].snapshot.ref)])

    @property
    def findings(self) -> int:
        return sum(finding.severity != Severity.NOTE for finding in self.skill.findings)

    @property
    def needs_attention(self) -> bool:
        has_error = any(finding.severity == Severity.ERROR for finding in self.skill.findings)
        return has_error or any(verdict.is_problem for verdict in self.verdicts.values())

    @property
    def is_disputed(self) -> bool:
        return len({verdict.status for verdict in self.verdicts.values()}) > 1

    @cached_property
    def facets(self) -> dict[str, list[str]]:
        skill = self.skill
        is_unused = all(verdict.status == Status.IGNORED for verdict in self.verdicts.values())
        is_mistaken = any(verdict.mistake for verdict in self.verdicts.values())
        show = {
            "needs attention": self.needs_attention,
            "agents disagree": self.is_disputed,
            "changed": self.change,
            "ignored by mistake": is_mistaken,
            "in a plugin": skill.plugin,
            "meant for other agents": is_unused and not is_mistaken and not skill.plugin,
        }
        return {
            "show": [name for name, holds in show.items() if holds],
            "source": [self.scan.snapshot.source],
            "ref": [scan.snapshot.ref for scan, _ in self.places],
            "kind": [skill.kind],
            "owner": list(skill.owners),
            "plugin": [skill.plugin] if skill.plugin else [],
            "tag": list(skill.curation.tags),
        }


def change_marks(catalog: Catalog, review: Review | None) -> dict[Skill, str]:
    """For the skills of the files on disk, which are the review's head."""
    return {
        skill: "affected" if change.kind == "untouched" else change.kind
        for change in (review.changes if review else ())
        if (scan := catalog.on_disk.get(change.scan.snapshot.source)) and (skill := scan.skills.get(change.skill.path))
    }


def rows(scans: Iterable[Scan], marks: dict[Skill, str]) -> list[Row]:
    """Skills before commands, by name."""
    versions: dict[tuple[str, str], dict[object, Row]] = {}
    for scan in scans:
        for skill in scan.skills.values():
            known = versions.setdefault((scan.snapshot.source, skill.path), {})
            verdicts = scan.verdicts(skill)
            key = (
                skill.digest,
                skill.owners,
                skill.findings,
                *((v.status, v.message) for v in verdicts.values()),
            )
            number = next(iter(known.values())).number if known else len(versions)
            known.setdefault(key, Row([], verdicts, number, not known, marks.get(skill, ""))).places.append(
                (scan, skill)
            )
    ordered = sorted(versions.values(), key=lambda known: _order(next(iter(known.values())).skill))
    return [row for known in ordered for row in known.values()]


def totals(rows: list[Row]) -> list[tuple[str, str, int]]:
    """A facet, a value, and how many skills have it in any agent and at any ref.

    Nearly every skill is ignored by some agent that reads another folder, so that status is told by its causes.
    """
    facets = [("status", status.value) for status in Status if status != Status.IGNORED]
    facets += (("show", value) for value in ("ignored by mistake", "in a plugin", "meant for other agents"))
    found = {
        (value, row.number)
        for row in rows
        if row.skill.kind == "skill"
        for value in (*row.facets["show"], *(verdict.status.value for verdict in row.verdicts.values()))
    }
    counts = Counter(value for value, _ in found)
    return [(facet, value, counts[value]) for facet, value in facets if counts[value]]


def _order(skill: Skill) -> tuple[bool, str]:
    return skill.kind != "skill", skill.name.lower()
