"""Concerns, judged by a gate. Every format that a CI host reads is made from a list of these."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..catalog import Catalog, Scan
from ..rules import Rule, Severity
from ..text import one_line
from ..tree import join
from .concerns import Concern, skill_concerns, source_concerns

_HELP = {rule.code: rule.help for rule in reversed(Rule)} | {
    "ignored": "An agent does not load a skill that was plainly meant for it",
    "capped": "The skill is past an agent's budget, so its entry is cut or left out",
    "shadowed": "Another skill of the same name wins",
    "shortened": "An agent lists only part of the description",
    "unowned": "CODEOWNERS names no owner for the skill",
    "added": "A new skill, command or plugin",
    "not-reviewed": "Part of the change could not be checked",
}
_REACH_HELP = "The change lets an agent run, use or read something new"


@dataclass(frozen=True, slots=True, kw_only=True)
class GateResult:
    code: str
    severity: Severity
    message: str
    fix: str
    source: str
    name: str  # of its subject: a skill, a plugin or a file
    subject: str  # that subject's path, from the source's root
    path: str  # of the file, from the repository's root
    line: int
    fired: tuple[str, ...]  # the chosen gate words that fire on it
    accepted: str | None
    fingerprint: str  # unique in a source; the same whatever its line and the counts in its wording

    @property
    def fails(self) -> bool:
        return bool(self.fired)

    @property
    def text(self) -> str:
        return f"{self.message} {self.fix}".strip()

    @property
    def help(self) -> str:
        """One line on its code."""
        return _HELP.get(self.code, _REACH_HELP)


class Breach(NamedTuple):
    word: str
    source: str
    path: str
    message: str

    def __str__(self) -> str:
        return one_line(f"{self.word}: {self.source}: {self.path}: {self.message}")


def judge(
    concerns: Iterable[Concern], words: frozenset[str], scan: Scan, name: str, subject: str
) -> Iterator[GateResult]:
    """The results for the concerns of one subject."""
    seen = Counter[tuple[str, str]]()
    for concern in concerns:
        if concern.code == "unowned" and "unowned" not in words:
            continue  # many repositories name no owners, on purpose
        seen[concern.code, concern.key] += 1
        identity = [join(scan.snapshot.root, subject), concern.code, concern.key, seen[concern.code, concern.key]]
        yield GateResult(
            code=concern.code,
            severity=concern.severity,
            message=concern.message,
            fix=concern.fix,
            source=scan.label,
            name=name,
            subject=subject,
            path=join(scan.snapshot.root, scan.mount.tree.resolve(concern.path) or concern.path),
            line=concern.line,
            fired=() if concern.accepted else tuple(word for word in concern.words if word in words),
            accepted=concern.accepted,
            fingerprint=hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32],
        )


def catalog_results(catalog: Catalog, words: frozenset[str]) -> list[GateResult]:
    results: list[GateResult] = []
    for scan in catalog.scans:
        for skill in scan.skills.values():
            results += judge(skill_concerns(catalog, scan, skill), words, scan, skill.name, skill.path)
        for path, concerns in source_concerns(catalog, scan).items():
            results += judge(concerns, words, scan, path, path)
    return results


def breaches_in(results: Iterable[GateResult]) -> list[Breach]:
    return [Breach(word, one.source, one.subject, one.message) for one in results for word in one.fired]


def breaches(catalog: Catalog, words: frozenset[str]) -> list[Breach]:
    return breaches_in(catalog_results(catalog, words)) if words else []
