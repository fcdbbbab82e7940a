"""Which `accept`s hold in a review. A change must not get one by giving a skill another's name."""

from collections.abc import Sequence
from dataclasses import replace

from ..catalog.overrides import curated
from ..config import Override
from ..skills.skill import Skill
from .side import Side


def with_own_accepts(skill: Skill, before: Skill | None, base: Side, overrides: Sequence[Override]) -> Skill:
    """It keeps those that matched it at the base or, if it is new, those that matched no namesake there."""
    if not skill.curation.accept:
        return skill
    source, accept = base.scan.snapshot.source, {}
    for override in overrides:
        if not _matches(override, source, skill):
            continue
        if _matches(override, source, before) if before else not _matches_a_namesake(override, skill, base):
            accept.update(override.accept)
    return replace(skill, curation=replace(skill.curation, accept=accept))


def _matches_a_namesake(override: Override, skill: Skill, base: Side) -> bool:
    return any(
        {other.name, other.stem} & {skill.name, skill.stem} and _matches(override, scan.snapshot.source, other)
        for scan in base.catalog.scans
        for other in (scan.skills | scan.excluded).values()
    )


def _matches(override: Override, source: str, skill: Skill) -> bool:
    return curated(source, skill, [override]) is not skill
