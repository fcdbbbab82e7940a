"""Findings that take more than one skill, or more than one agent, to see."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from ..agents import Agent, Status, Verdict
from ..skills.findings import Finding, Severity
from ..skills.skill import Skill
from ..text import series
from .model import Catalog


def add_comparisons(catalog: Catalog) -> None:
    """The last step in making a catalog: each skill is replaced by one with all its findings, the gravest first."""
    order = list(Severity)
    namesakes = _Namesakes(
        (s.snapshot.source, s.snapshot.ref, skill) for s in catalog.scans for skill in s.skills.values()
    )
    for scan in catalog.scans:
        for path, skill in scan.skills.items():
            findings = [
                *skill.findings,
                *(finding for verdict in catalog.hearings(scan, skill).values() for finding in verdict.findings),
                *_between_agents(skill, scan.verdicts(skill)),
                *namesakes.findings(scan.snapshot.source, scan.snapshot.ref, skill),
            ]
            findings = sorted(dict.fromkeys(findings), key=lambda one: (order.index(one.severity), one.file, one.line))
            scan.skills[path] = replace(skill, findings=tuple(findings))


def _between_agents(skill: Skill, verdicts: Mapping[Agent, Verdict]) -> Iterator[Finding]:
    loading = [agent.title for agent, verdict in verdicts.items() if verdict.status != Status.IGNORED]
    refusals: dict[tuple[str, str, int], list[str]] = {}
    for agent, verdict in verdicts.items():
        if verdict.rejected_at:
            refusals.setdefault((verdict.message, verdict.fix, verdict.rejected_at), []).append(agent.title)
    unaware = [agent.title for agent, verdict in verdicts.items() if verdict.status == Status.ANNOUNCED]
    if unaware and any(verdict.reason == "manual" for verdict in verdicts.values()):
        message = f"`disable-model-invocation` has no effect in {series(unaware)}, where the model can call it unasked."
        fix = "Say in the description that it is only for when a person asks, or hide it in that agent's settings."
        yield Finding("manual-elsewhere", Severity.NOTE, message, fix, skill.document.line("disable-model-invocation"))
    for (why, fix, line), agents in refusals.items():
        opening = f"Loads in {series(loading)} but not" if loading else "Does not load"
        yield Finding("not-loaded", Severity.ERROR, f"{opening} in {series(agents)}. {why}", fix, line)


class _Namesakes:
    def __init__(self, skills: Iterable[tuple[str, str, Skill]]) -> None:
        """Each skill comes with its source and ref."""
        self._by_name: dict[str, dict[str, dict[str, list[Skill]]]] = {}
        for source, ref, skill in skills:
            if skill.kind == "skill":
                self._by_name.setdefault(skill.name, {}).setdefault(source, {}).setdefault(ref, []).append(skill)

    def findings(self, source: str, ref: str, skill: Skill) -> Iterator[Finding]:
        sources = self._by_name.get(skill.name, {}) if skill.kind == "skill" else {}
        line = skill.document.line("name")
        here = sources.get(source, {}).get(ref, [])
        if others := list(islice((other for other in here if other is not skill), 20)):
            # A plugin's name keeps its skills apart, and an exact copy says the same thing whichever wins.
            matters = any(one.plugin == skill.plugin and one.document is not skill.document for one in others)
            message = f"The name `{skill.name}` is also used by {series([f'`{one.path}`' for one in others], 3)}."
            severity = Severity.WARNING if matters else Severity.NOTE
            yield Finding("name-clash", severity, message, "Rename one, or keep one and link to it.", line)
        if elsewhere := [f"`{other}`" for other in sources if other != source]:
            message = f"The name `{skill.name}` is also used in {series(elsewhere, 3)}."
            yield Finding("name-clash", Severity.NOTE, message, "Rename one, if an agent is to have both.", line)
