"""What a check may look at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..agents import Agent, Mount, Status, Verdict
from ..skills.plugins import Plugin
from ..skills.skill import Skill
from ..tree import Tree
from .patterns import FileIndex
from .similar import Similar


class ListingKey(NamedTuple):
    """Tells apart the texts that agents are given."""

    title: str
    mount: Mount | None = None  # none for a setup, which may span several
    installed: Plugin | Skill | None = None


@dataclass(frozen=True, eq=False)
class Judged:
    """A skill where it lies, with every verdict on it."""

    skill: Skill
    mount: Mount
    ref: str
    verdicts: Mapping[Agent, Verdict]  # for a shipped skill, once it is installed
    in_setups: Mapping[str, Verdict]
    is_excluded: bool = False  # no other skill's finding names it

    @cached_property
    def listings(self) -> list[ListingKey]:
        """Those that hold its description."""
        shipped = self.skill.plugins[0] if self.skill.plugins else self.skill
        verdicts = {
            ListingKey(agent.title, self.mount, shipped if verdict.once_installed else None): verdict
            for agent, verdict in self.verdicts.items()
        }
        verdicts |= {ListingKey(f"setup {name}"): verdict for name, verdict in self.in_setups.items()}
        return [key for key, one in verdicts.items() if one.status == Status.ANNOUNCED and one.reason != "name-only"]


class Namesakes:
    """Every skill of the catalog, by name, source and ref."""

    def __init__(self, skills: Iterable[Judged]) -> None:
        self._by_name: dict[str, dict[str, dict[str, list[Skill]]]] = {}
        for one in skills:
            if one.skill.kind == "skill":
                by_ref = self._by_name.setdefault(one.skill.name, {}).setdefault(one.mount.source, {})
                by_ref.setdefault(one.ref, []).append(one.skill)

    def of(self, skill: Skill) -> Mapping[str, Mapping[str, Sequence[Skill]]]:
        return self._by_name.get(skill.name, {}) if skill.kind == "skill" else {}


@dataclass(frozen=True, slots=True)
class LintSubject:
    """One skill, and the indexes that all share."""

    skill: Skill
    mount: Mount
    ref: str
    verdicts: Mapping[Agent, Verdict]
    other_verdicts: Sequence[Verdict]  # those of setups
    listings: Sequence[ListingKey]
    namesakes: Namesakes
    similar: Similar
    files: Callable[[Tree, str, frozenset[str]], FileIndex]  # each is built once
    publish_files: bool  # if false, a finding quotes nothing from a bundled file
