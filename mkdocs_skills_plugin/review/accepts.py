"""Which `accept`s hold in a review. A change can neither add one for itself, nor get one by taking another skill's name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from ..catalog.overrides import applies
from ..config import Override, Settings
from ..skills.skill import Skill
from .side import Side


def without_added_accepts(settings: Settings, base: Settings, head: Settings) -> Settings:
    added = {*_accepts(head)} - {*_accepts(base)}
    overrides = [
        structs.replace(one, accept={word: why for word, why in one.accept.items() if (one.match, word) not in added})
        for one in _one_pattern_each(settings)
    ]
    return structs.replace(settings, overrides=tuple(overrides))


def _accepts(settings: Settings) -> Iterator[tuple[object, str]]:
    return ((override.match, word) for override in _one_pattern_each(settings) for word in override.accept)


def _one_pattern_each(settings: Settings) -> Iterator[Override]:
    for override in settings.overrides:
        yield from (structs.replace(override, match=pattern) for pattern in override.patterns)


def with_own_accepts(skill: Skill, before: Skill | None, base: Side, overrides: Sequence[Override]) -> Skill:
    """It keeps those that matched it at the base or, if it is new, those that matched no namesake there."""
    if not skill.curation.accept:
        return skill
    source, accept = base.scan.snapshot.source, {}
    for override in overrides:
        if not applies(override, source, skill):
            continue
        if applies(override, source, before) if before else not _matches_a_namesake(override, skill, base):
            accept.update(override.accept)
    return replace(skill, curation=replace(skill.curation, accept=accept))


def _matches_a_namesake(override: Override, skill: Skill, base: Side) -> bool:
    return any(
        {other.name, other.stem} & {skill.name, skill.stem} and applies(override, scan.snapshot.source, other)
        for scan in base.catalog.scans
        for other in (scan.skills | scan.excluded).values()
    )
