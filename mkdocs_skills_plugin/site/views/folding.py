"""Which skills share a row of the index: a skill's versions at several refs, and its copies."""

from collections.abc import Hashable
from typing import NamedTuple

from ...catalog import Catalog, Located
from ...skills.skill import Skill, precedence

_STATE_ORDER = {"recommended": 0, None: 1, "experimental": 1, "deprecated": 2}


class Variant(NamedTuple):
    """One way for a row to look."""

    number: int  # of the row
    alike: list[Located]  # one skill, at each ref where it has the same files and the same fate
    versions: list[Located]  # that skill at every ref
    places: int  # that the row stands for


def variants(catalog: Catalog) -> list[Variant]:
    """Skills before commands, the recommended first and the deprecated last, then by name."""
    folds: dict[Hashable, list[list[Located]]] = {}
    for versions in catalog.versions.values():
        if offered := [one for one in versions if one.skill.is_offered]:
            folds.setdefault(_fold_key(offered[0]), []).append(offered)
    rows = [sorted(fold, key=lambda versions: _original_first(versions[0].skill)) for fold in folds.values()]
    rows.sort(key=lambda row: _order(row[0][0].skill))
    return [
        Variant(number, alike, versions, len(row))
        for number, row in enumerate(rows)
        for versions in row
        for alike in _alike(versions)
    ]


def _fold_key(one: Located) -> Hashable:
    """Namesakes that say different things of themselves are different skills, until someone names an original."""
    skill = one.skill
    if skill.copy_of:
        return skill.copy_of.source, skill.copy_of.path
    if skill.is_original:
        return one.key
    return skill.family, skill.name, skill.description if skill.kind == "skill" else skill.digest


def _original_first(skill: Skill) -> tuple[object, ...]:
    return bool(skill.copy_of), _STATE_ORDER[skill.curation.state], precedence(skill)


def _order(skill: Skill) -> tuple[bool, int, str]:
    return skill.kind != "skill", _STATE_ORDER[skill.curation.state], skill.name.lower()


def _alike(versions: list[Located]) -> list[list[Located]]:
    if len(versions) == 1:
        return [versions]
    groups: dict[Hashable, list[Located]] = {}
    for one in versions:
        fate = [(verdict.status, verdict.message) for verdict in one.scan.leading(one.skill).values()]
        groups.setdefault((one.skill.digest, one.skill.owners, one.skill.findings, *fate), []).append(one)
    return list(groups.values())
