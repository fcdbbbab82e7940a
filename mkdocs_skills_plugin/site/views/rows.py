"""The catalog as rows. A skill's versions and copies share a number, and a list shows the first that passes its filters."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from ...agents import Status, Verdict
from ...rules import Rule, Severity
from ...text import one_line
from ...tree import parent
from .context import Context, Link
from .folding import Variant, variants
from .verdicts import Outcome, outcomes

Facets = dict[str, list[str]]
ATTENTION, MISTAKE, DISAGREE = "needs attention", "ignored by mistake", "agents disagree"
_OPENING_OR_HEADING = re.compile(r"\A(?s:.{0,600})\w{0,30}|\n#{1,3} .*")


class Row(Struct):
    number: int
    url: str
    name: str
    outline: str  # for the filter: its folder's name, the opening of its text and its later headings
    description: str
    when: str
    is_command: bool
    state: str | None
    category: str | None
    source: str
    where: str
    refs: dict[str, str]  # its URL at each ref that has it
    changed: str | None
    mark: Link | None
    places: int  # this skill and its copies
    chips: list[Outcome]
    reasons: list[Outcome]
    error: str
    findings: int
    facets: Facets
    by_agent: dict[str, Facets]  # what `status` and `show` are once an agent is chosen

    def passes(self, filters: Mapping[str, str]) -> bool:
        """scripts/finder.js has the same rule."""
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
    return [_row(context, variant) for variant in variants(context.catalog)]


def _row(context: Context, variant: Variant) -> Row:
    scan, skill = variant.alike[0]
    verdicts, total, change = scan.leading(skill), len(context.catalog.agents), scan.last_change(skill)
    findings = [one for one in skill.findings if one.severity != Severity.NOTE and not skill.accepted(*one.words)]
    errors = [one for one in findings if one.severity == Severity.ERROR]
    has_own_error = any(one.rule is not Rule.NOT_LOADED for one in errors)  # whichever agent is asked
    traits = _traits(context, variant, verdicts.values())
    is_explained = any(verdict.is_problem for verdict in verdicts.values())
    return Row(
        number=variant.number,
        url=context.urls.skill(scan, skill),
        name=skill.name,
        outline=" ".join([skill.stem, *_OPENING_OR_HEADING.findall(skill.document.body)])[:1200],
        description=one_line(skill.description, 1024),
        when=one_line(skill.document.value("when_to_use"), 600),
        is_command=skill.kind == "command",
        state=skill.curation.state,
        category=skill.curation.category,
        source=scan.snapshot.source,
        where=skill.plugin or parent(skill.place) or ".",
        refs={}
        if scan.snapshot.folder
        else {one.scan.snapshot.ref: context.urls.skill(*one) for one in variant.versions},
        changed=change.date if change else None,
        mark=context.marks.get(skill),
        places=variant.places,
        chips=outcomes(verdicts, total, by_reason=False),
        reasons=[one for one in outcomes(verdicts, total) if one.tone != "announced"],
        error=errors[0].message if errors and not is_explained else "",
        findings=len(findings),
        facets=_facets(variant) | _by_verdicts(list(verdicts.values()), traits, bool(errors)),
        by_agent={agent.id: _by_verdicts([one], traits, has_own_error) for agent, one in verdicts.items()},
    )


def _facets(variant: Variant) -> Facets:
    scan, skill = variant.alike[0]
    return {
        "source": [scan.snapshot.source],
        "ref": [one.scan.snapshot.ref for one in variant.alike],
        "kind": [skill.kind],
        "owner": list(skill.owners),
        "plugin": list(dict.fromkeys(name for plugin in skill.plugins for name in (plugin.name, plugin.declared_name))),
        "tag": list(skill.curation.tags),
        "category": [skill.curation.category] if skill.curation.category else [],
        "state": [skill.curation.state] if skill.curation.state else [],
    }


def _traits(context: Context, variant: Variant, verdicts: Iterable[Verdict]) -> list[str]:
    """The values of `show` that hold whichever agent is chosen."""
    scan, skill = variant.alike[0]
    refs = len(context.catalog.scans_by_source[scan.snapshot.source])
    traits = {
        DISAGREE: is_disputed(verdicts),
        "changed": skill in context.marks,
        "in a plugin": bool(skill.plugins),
        "in a library": skill.in_library,
        "copied": variant.places > 1,
        f"only at {scan.snapshot.ref}": refs > 1 and len(variant.versions) == 1,
    }
    return [name for name, holds in traits.items() if holds]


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
