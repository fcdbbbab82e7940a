"""An index of descriptions that are nearly the same."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from math import ceil

from ..skills.skill import Skill

_ALIKE = 0.8  # the share of all their words that both have
_MOST_WORDS = 300
_MOST_COMPARED = 4  # for each rare word, so that many descriptions from one template cost no more than a few


def chosen_by(skill: Skill) -> str:
    return f"{skill.description} {skill.document.value('when_to_use')}"


def words(text: str) -> list[str]:
    """In a script that has no spaces, each character counts."""
    return re.findall(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\w", text.casefold())


class Similar:
    """For each skill, another with nearly the same description that one agent is given with it."""

    def __init__(self, listings: Mapping[Hashable, Sequence[Skill]]) -> None:
        pairs = {skills: dict(_pairs(skills)) for skills in set(map(tuple, listings.values()))}
        self._by_listing = {listing: pairs[tuple(skills)] for listing, skills in listings.items()}

    def to(self, skill: Skill, listing: Hashable) -> Skill | None:
        return self._by_listing.get(listing, {}).get(skill)


def _pairs(skills: Iterable[Skill]) -> Iterator[tuple[Skill, Skill]]:
    """Two sets that are so alike must share one of their few rarest words, so only those are looked up."""
    sets = {skill: _numbered(words(chosen_by(skill))) for skill in skills}
    frequency = Counter(word for own in sets.values() for word in own)
    holders: dict[str, list[Skill]] = {}
    for skill, own in sets.items():
        rarest = sorted(sorted(own), key=frequency.__getitem__)[: len(own) - ceil(_ALIKE * len(own)) + 1]
        for other in dict.fromkeys(other for word in rarest for other in holders.get(word, [])[-_MOST_COMPARED:]):
            shared = len(own & sets[other])
            if other.name != skill.name and shared >= _ALIKE * (len(own) + len(sets[other]) - shared):
                yield from ((skill, other), (other, skill))
        for word in rarest:
            holders.setdefault(word, []).append(skill)


def _numbered(found: list[str]) -> frozenset[str]:
    """A word that comes twice counts twice."""
    return frozenset(word + " " * time for word, times in Counter(found[:_MOST_WORDS]).items() for time in range(times))
