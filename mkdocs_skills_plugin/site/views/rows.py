"""The catalog as rows. A skill's versions and copies share a number, and a list shows the first that passes its filters."""

import re
from collections.abc import Hashable, Iterable, Mapping

from msgspec import Struct

from ...agents import Status, Verdict
from ...catalog import Scan
from ...rules import Severity
from ...skills.skill import Skill, precedence
from ...text import count, one_line
from ...tree import parent
from .context import Context, Link
from .verdicts import Outcome, outcomes

Facets = dict[str, list[str]]
ATTENTION, MISTAKE, DISAGREE = "needs attention", "ignored by mistake", "agents disagree"
_HEADING = re.compile(r"\n#{1,3} (.*)")
_STATE_ORDER = {"recommended": 0, "deprecated": 2}


class Row(Struct):
    number: int
    url: str
    name: str
    topics: str  # its folder's name and its headings, for the filter
    description: str
    when: str
    is_command: bool
    state: str | None
    category: str | None
    source: str
    where: str
    refs: dict[str, str]  # its URL at each ref that has this version
    changed: str | None
    mark: Link | None
    copies: str
    chips: list[Outcome]
    reasons: list[Outcome]
    error: str
    findings: int
    facets: Facets
    by_agent: dict[str, Facets]  # what `status` and `show` are once an agent is chosen

    def passes(self, filters: Mapping[str, str]) -> bool:
        """assets/finder.js has the same rule."""
        facets = self.facets | self.by_agent.get(filters.get("agent", ""), {})
        if "agent" in filters and not {"status", "show"} & filters.keys() and facets["status"] == ["ignored"]:
            return False  # an agent alone means the skills that it does not ignore
        return all(value in facets[key] for key, value in filters.items() if key != "agent")


def matching(rows: Iterable[Row], filters: Mapping[str, str]) -> list[Row]:
    first: dict[int, Row] = {}
    for row in rows:
        if row.number not in first and row.passes(filters):
            first[row.number] = row
    return list(first.values())


def rows(context: Context) -> list[Row]:
    """Skills before commands, the recommended first and the deprecated last, then by name."""
    groups: dict[Hashable, dict[tuple[str, str], list[tuple[Scan, Skill]]]] = {}
    fold_keys = {
        (scan.snapshot.source, skill.path): _fold_key(scan, skill) for scan, skill in context.catalog.current()
    }
    for scan in context.catalog.scans:
        for skill in scan.skills.values():
            if skill.is_offered:
                key = scan.snapshot.source, skill.path
                groups.setdefault(fold_keys[key], {}).setdefault(key, []).append((scan, skill))
    folded = [sorted(group.values(), key=lambda places: _original_first(places[0][1])) for group in groups.values()]
    folded.sort(key=lambda group: _order(group[0][0][1]))
    return [
        _row(context, number, version, len(places), len(group) - 1)
        for number, group in enumerate(folded)
        for places in group
        for version in _versions(places)
    ]


def _fold_key(scan: Scan, skill: Skill) -> Hashable:
    """Namesakes that say different things of themselves are different skills, until someone names an original."""
    if skill.copy_of:
        return skill.copy_of.source, skill.copy_of.path
    if skill.kind == "command":
        return skill.name, skill.digest
    if skill.is_original:
        return scan.snapshot.source, skill.path
    return skill.family, skill.name, skill.description


def _original_first(skill: Skill) -> tuple[object, ...]:
    return bool(skill.copy_of), _STATE_ORDER.get(skill.curation.state or "", 1), precedence(skill)


def _order(skill: Skill) -> tuple[bool, int, str]:
    return skill.kind != "skill", _STATE_ORDER.get(skill.curation.state or "", 1), skill.name.lower()


def _versions(places: list[tuple[Scan, Skill]]) -> Iterable[list[tuple[Scan, Skill]]]:
    """The refs at which a skill has the same files and the same fate share a row."""
    if len(places) == 1:
        return [places]
    versions: dict[Hashable, list[tuple[Scan, Skill]]] = {}
    for scan, skill in places:
        fate = [(one.status, one.message) for one in scan.leading(skill).values()]
        versions.setdefault((skill.digest, skill.owners, skill.findings, *fate), []).append((scan, skill))
    return versions.values()


def _row(context: Context, number: int, places: list[tuple[Scan, Skill]], refs: int, copies: int) -> Row:
    scan, skill = places[0]
    verdicts, total, curation = scan.leading(skill), len(context.catalog.agents), skill.curation
    loud = [one for one in skill.findings if one.severity != Severity.NOTE and not skill.accepted(*one.words)]
    error = next((one.message for one in loud if one.severity == Severity.ERROR), "")
    siblings = context.catalog.scans_by_source[scan.snapshot.source]
    traits = {
        DISAGREE: is_disputed(verdicts.values()),
        "changed": skill in context.marks,
        "in a plugin": bool(skill.plugins),
        "in a library": skill.in_library,
        "copied": bool(copies),
        f"only at {scan.snapshot.ref}": refs == 1 < len(siblings),
    }
    shown = [name for name, holds in traits.items() if holds]
    change = scan.last_change(skill)
    return Row(
        number=number,
        url=context.urls.skill(scan, skill),
        name=skill.name,
        topics=one_line(" ".join([skill.stem, *_HEADING.findall(skill.document.body)]), 400),
        description=one_line(skill.description, 1024),
        when=one_line(skill.document.value("when_to_use"), 600),
        is_command=skill.kind == "command",
        state=curation.state,
        category=curation.category,
        source=scan.snapshot.source,
        where=skill.plugin or parent(skill.place) or ".",
        refs={
            at.snapshot.ref: context.urls.skill(at, one)
            for at, one in _holding(siblings, skill)
            if not at.snapshot.folder
        },
        changed=change and change.date,
        mark=context.marks.get(skill),
        copies=f"{count(copies + 1, 'place')}" if copies else "",
        chips=outcomes(verdicts, total, by_reason=False),
        reasons=[one for one in outcomes(verdicts, total) if one.tone != "announced"],
        error="" if any(one.is_problem for one in verdicts.values()) else error,
        findings=len(loud),
        facets=_by_verdicts(list(verdicts.values()), shown, bool(error))
        | {
            "source": [scan.snapshot.source],
            "ref": [at.snapshot.ref for at, _ in places],
            "kind": [skill.kind],
            "owner": list(skill.owners),
            "plugin": [plugin.name for plugin in skill.plugins],
            "tag": list(curation.tags),
            "category": [curation.category] if curation.category else [],
            "state": [curation.state] if curation.state else [],
        },
        by_agent={agent.id: _by_verdicts([one], shown, _has_own_error(skill)) for agent, one in verdicts.items()},
    )


def _holding(scans: list[Scan], skill: Skill) -> Iterable[tuple[Scan, Skill]]:
    return ((scan, scan.skills[skill.path]) for scan in scans if skill.path in scan.skills)


def _has_own_error(skill: Skill) -> bool:
    """One that holds whichever agent is asked."""
    errors = (one for one in skill.findings if one.severity == Severity.ERROR and one.code != "not-loaded")
    return any(not skill.accepted(*one.words) for one in errors)


def is_disputed(verdicts: Iterable[Verdict]) -> bool:
    """An agent that cannot install a plugin has no opinion of its skills."""
    return len({one.status for one in verdicts if not one.is_shipped}) > 1


def _by_verdicts(verdicts: list[Verdict], traits: list[str], has_error: bool) -> Facets:
    show = {
        ATTENTION: has_error or any(one.is_problem for one in verdicts),
        MISTAKE: any(one.mistake for one in verdicts),
        "meant for other agents": all(
            one.status == Status.IGNORED and not one.mistake and not one.is_shipped for one in verdicts
        ),
    }
    statuses = list(dict.fromkeys(one.status.value for one in verdicts))
    return {"status": statuses, "show": [*(name for name, holds in show.items() if holds), *traits]}
