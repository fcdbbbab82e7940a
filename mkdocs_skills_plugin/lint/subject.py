"""What a check may look at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..agents import Agent, Mount, Verdict
from ..skills.skill import Skill


class Located(NamedTuple):
    source: str
    ref: str
    skill: Skill


class Namesakes:
    """Every skill of the catalog, by name, source and ref."""

    def __init__(self, skills: Iterable[Located]) -> None:
        self._by_name: dict[str, dict[str, dict[str, list[Skill]]]] = {}
        for source, ref, skill in skills:
            if skill.kind == "skill":
                self._by_name.setdefault(skill.name, {}).setdefault(source, {}).setdefault(ref, []).append(skill)

    def of(self, skill: Skill) -> Mapping[str, Mapping[str, Sequence[Skill]]]:
        return self._by_name.get(skill.name, {}) if skill.kind == "skill" else {}


@dataclass(frozen=True, slots=True)
class Subject:
    skill: Skill
    mount: Mount
    ref: str
    verdicts: Mapping[Agent, Verdict]  # for a shipped skill, once it is installed
    other_verdicts: Sequence[Verdict]  # those of setups
    namesakes: Namesakes
