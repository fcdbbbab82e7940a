"""Which skills are versions of one another: namesakes, equal files, and what an installer's lock file names."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from ..skills.skill import CopyOf, Skill, precedence
from ..tree import basename, join
from .model import Catalog, Scan

Drift = Literal["identical", "an old version", "edited", "different"]


class Member(NamedTuple):
    scan: Scan
    skill: Skill

    @property
    def key(self) -> tuple[str, str]:
        """The same at every ref."""
        return self.scan.snapshot.source, self.skill.path


def with_copies(catalog: Catalog) -> Catalog:
    members = [one for one in map(Member._make, catalog.current()) if one.skill.kind == "skill"]
    named: dict[str, list[Member]] = {}
    for member in sorted(members, key=lambda one: precedence(one.skill)):
        for name in {member.skill.name, member.skill.stem}:
            named.setdefault(name, []).append(member)
    locked = {one.key: target for one in members if (target := _named_by_lock(one, named))}
    families = _Families()
    for one in members:
        families.join(
            one.key, [one.skill.name, (one.skill.digest,), *([locked[one.key].key] if one.key in locked else [])]
        )
    originals: dict[int, list[Member]] = {}
    for one in [*(one for one in members if one.skill.curation.original), *locked.values()]:
        originals.setdefault(families.of(one.key), []).append(one)

    def placed(scan: Scan, skill: Skill) -> Skill:
        key = Member(scan, skill).key
        if skill.kind != "skill" or skill.path in scan.excluded:
            return skill
        rivals = originals.get(family := families.of(key), [])
        if skill.curation.original or any(one.key == key for one in rivals):
            return replace(skill, family=family, is_original=True)
        original = locked.get(key) or min(rivals, key=lambda one: one.skill.digest != skill.digest, default=None)
        copy_of = original and CopyOf(*original.key, identical=original.skill.digest == skill.digest)
        return replace(skill, family=family, copy_of=copy_of)

    return catalog.with_skills(placed)


def drift(copy: Member, original: Member) -> Drift:
    """A copy is an old version if the original once had each of its files, and gained the others later."""
    if copy.skill.digest == original.skill.digest:
        return "identical"
    touches, folder = original.scan.history.of(original.skill.place), original.skill.folder or ""
    if not touches or not copy.skill.document.digest:
        return "different"
    tree = copy.scan.mount.tree
    has = {join(folder, file.name): tree.digest(file.path) for file in copy.skill.files}
    has[original.skill.path] = copy.skill.document.digest
    first = touches[-1].commit
    from_the_start = {one.path for one in touches if one.commit == first} - {
        one.path for one in touches if one.status == "D"
    }
    if has.items() <= {(one.path, one.blob) for one in touches} and from_the_start <= has.keys():
        return "an old version"
    return "edited" if first else "different"


def _named_by_lock(member: Member, named: dict[str, list[Member]]) -> Member | None:
    if not (origin := member.skill.origin):
        return None
    found = [
        one
        for name in (member.skill.stem, member.skill.name)
        for one in named.get(name, ())
        if one.key != member.key and not one.skill.origin and _is_repository(one.scan, origin.repository)
    ]
    return min(found, key=lambda one: join(one.scan.snapshot.root, one.skill.path) != origin.path, default=None)


def _is_repository(scan: Scan, written: str) -> bool:
    """A lock has OWNER/NAME, a URL or a path. Where either side has no host, the last name must do."""
    wanted, snapshot = _plain(written), scan.snapshot
    if snapshot.web and not written.startswith((".", "/")):
        return f"/{_plain(snapshot.web)}".endswith(f"/{wanted}")
    return basename(wanted) in (snapshot.source.lower(), basename(_plain(snapshot.options.repo)))


def _plain(repository: str) -> str:
    return re.sub(r"^\w+://|^[^/]*@|(\.git)?/*$", "", repository.lower()).replace(":", "/")


class _Families:
    """Whatever is joined, directly or through others, gets one number."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._parents: list[int] = []

    def of(self, key: Hashable) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._parents)
            self._parents.append(len(self._parents))
        number = self._numbers[key]
        while self._parents[number] != number:
            number = self._parents[number]
        return number

    def join(self, key: Hashable, others: Iterable[Hashable]) -> None:
        for other in others:
            first, later = sorted((self.of(key), self.of(other)))
            self._parents[later] = first
