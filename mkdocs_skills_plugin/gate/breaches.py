"""The gate: the words of `fail_on`, and what each fires on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..catalog import Catalog, Scan
from ..errors import SkillsError, suggest
from ..rules import SPECIFICATION, Rule
from ..skills.skill import Skill
from ..text import one_line

CATALOG_WORDS = ("ignored", "capped", "shadowed", "spec", "hidden-text", "unowned")
REVIEW_WORDS = ("added", "reach")


class Breach(NamedTuple):
    word: str
    source: str
    path: str
    message: str
    key: str = ""  # tells apart the breaches of one word in one skill, whatever their wording or line

    def __str__(self) -> str:
        return one_line(f"{self.word}: {self.source}: {self.path}: {self.message}")


def gate_words(words: Iterable[str], is_review: bool) -> frozenset[str]:
    for word in (chosen := list(words)):
        if word in REVIEW_WORDS and not is_review:
            raise SkillsError(f"The gate word `{word}` needs something to compare with. Use `diff`, or set `base`.")
        if word not in CATALOG_WORDS + REVIEW_WORDS:
            raise SkillsError(f"`{word}` is not a gate word. {suggest(word, CATALOG_WORDS + REVIEW_WORDS)}")
    return frozenset(chosen)


def skill_breaches(catalog: Catalog, scan: Scan, skill: Skill) -> Iterator[Breach]:
    for who, verdict in catalog.all_verdicts(scan, skill).items():
        if verdict.is_problem and (who.setup or any(agent.id == who.agent for agent in catalog.gating)):
            yield Breach(verdict.status.value, scan.label, skill.path, f"{who.title}: {verdict.message}", who.title)
    keys = {field.line: key for key, field in skill.document.fields.items()}
    for finding in skill.findings:
        if finding.rule in SPECIFICATION:
            yield Breach("spec", scan.label, skill.path, finding.message, finding.code + keys.get(finding.line, ""))
        elif finding.rule is Rule.HIDDEN_TEXT:
            yield Breach("hidden-text", scan.label, skill.path, finding.message)
    if not skill.owners:
        message = f"No owner. Add `{scan.owners.line_for(skill.place)}` to {scan.owners.file}."
        yield Breach("unowned", scan.label, skill.path, message)


def breaches(catalog: Catalog, words: frozenset[str]) -> list[Breach]:
    return [
        breach
        for scan in (catalog.scans if words else ())
        for skill in scan.skills.values()
        for breach in skill_breaches(catalog, scan, skill)
        if breach.word in words
    ]
