"""`overrides`: which skills each one is about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ..config import Override
from ..errors import suggest
from ..skills.skill import Skill, precedence
from .model import Catalog, Located, Scan


def applies(override: Override, source: str, skill: Skill) -> bool:
    return any(_matches(source, skill, pattern) for pattern in override.patterns)


def curated(source: str, skill: Skill, overrides: Sequence[Override]) -> Skill:
    curation = skill.curation
    for override in overrides:
        if override.category and override.category.casefold() == (curation.category or "").casefold():
            curation = replace(curation, category=override.category)  # or the catalog would have two
        if applies(override, source, skill):
            curation = curation.overridden(override)
    return skill if curation is skill.curation else replace(skill, curation=curation)


def unmatched(overrides: Sequence[Override], skills: Sequence[tuple[str, Skill]]) -> Iterator[str]:
    """A sentence for each pattern and each successor that names no skill. Each skill comes with its source."""
    for override in overrides:
        named = [("match", pattern) for pattern in override.patterns]
        for key, pattern in named + ([("replaced_by", override.replaced_by)] if override.replaced_by else []):
            if not any(_matches(source, skill, pattern) for source, skill in skills):
                near = suggest(pattern, (f"{source}/{skill.name}" for source, skill in skills))
                yield f"In `overrides`, `{key}: {pattern}` names no skill. {near}"


def dead_ends(catalog: Catalog, overrides: Sequence[Override]) -> Iterator[str]:
    """A sentence for each `replaced_by` that names only the skill itself, or skills that are unlisted."""
    skills = catalog.current()
    for name in dict.fromkeys(filter(None, (override.replaced_by for override in overrides))):
        is_known = any(_matches(one.source, one.skill, name) for one in skills)
        for one in skills:
            if is_known and one.skill.curation.replaced_by == name and not successor(catalog, *one):
                yield f"In `overrides`, `replaced_by: {name}` leads {one.source}/{one.skill.name} to no other listed skill."


def successor(catalog: Catalog, scan: Scan, skill: Skill) -> Located | None:
    """What `replaced_by` names. A bare name is looked for in the skill's own source first."""
    own, name = Located(scan, skill), skill.curation.replaced_by or ""
    others = (one for one in catalog.current() if one.key != own.key and one.skill.is_offered)
    found = [one for one in others if _matches(one.source, one.skill, name)]
    return min(found, key=lambda one: (one.source != own.source, precedence(one.skill)), default=None)


def _matches(source: str, skill: Skill, pattern: str) -> bool:
    """By its name or its folder's. A pattern with no source is for any."""
    prefix = f"{source}/" if "/" in pattern else ""
    return any(fnmatchcase(prefix + name, pattern.replace("[", "[[]")) for name in (skill.name, skill.stem))
