"""Which skills are versions of one another: namesakes, equal files, and what an installer's lock file names."""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Literal

from ..skills.skill import CopyOf, Skill, precedence
from ..tree import basename, join
from .model import Catalog, Located, Scan

Drift = Literal["identical", "an old version", "edited", "different"]


def with_copies(catalog: Catalog) -> Catalog:
    skills = [one for one in catalog.current() if one.skill.kind == "skill"]
    locked = _locked(skills)
    families = _Families()
    for one in skills:
        families.join(one.key, ("name", one.skill.name))
        families.join(one.key, ("digest", one.skill.digest))
        families.join(one.key, locked.get(one.key, one).key)
    declared: dict[int, list[Located]] = {}
    for one in skills:
        if one.skill.curation.original:
            declared.setdefault(families.of(one.key), []).append(one)
    named_by_a_lock = {one.key for one in locked.values()}

    def placed(scan: Scan, skill: Skill) -> Skill:
        if skill.kind != "skill" or skill.path in scan.excluded:
            return skill
        key = Located(scan, skill).key
        family = families.of(key)
        if skill.curation.original or key in named_by_a_lock:
            return replace(skill, family=family, is_original=True)
        nearest = min(declared.get(family, []), key=lambda one: one.skill.digest != skill.digest, default=None)
        original = locked.get(key, nearest)
        copy_of = CopyOf(*original.key, identical=original.skill.digest == skill.digest) if original else None
        return replace(skill, family=family, copy_of=copy_of)

    return catalog.with_skills(placed)


def drift(copy: Located, original: Located) -> Drift:
    """A copy is an old version if the original once had each of its files, and gained the others later."""
    if copy.skill.digest == original.skill.digest:
        return "identical"
    touches, folder = original.scan.history.of(original.skill.place), original.skill.folder or ""
    if not touches or not copy.skill.document.digest:
        return "different"
    blobs = {join(folder, file.name): copy.scan.mount.tree.digest(file.path) for file in copy.skill.files}
    blobs[original.skill.path] = copy.skill.document.digest
    first = touches[-1].commit
    deleted = {touch.path for touch in touches if touch.status == "D"}
    always_there = {touch.path for touch in touches if touch.commit == first} - deleted
    if blobs.items() <= {(touch.path, touch.blob) for touch in touches} and always_there <= blobs.keys():
        return "an old version"
    return "edited" if first else "different"


def _locked(skills: list[Located]) -> dict[tuple[str, str], Located]:
    """The original that a lock file names for a skill, by that skill's key."""
    named: dict[str, list[Located]] = {}
    for one in sorted(skills, key=lambda one: precedence(one.skill)):
        for name in {one.skill.name, one.skill.stem}:
            named.setdefault(name, []).append(one)
    return {one.key: original for one in skills if (original := _named_by_lock(one, named))}


def _named_by_lock(copy: Located, named: dict[str, list[Located]]) -> Located | None:
    if not (origin := copy.skill.origin):
        return None
    found = [
        one
        for name in (copy.skill.stem, copy.skill.name)
        for one in named.get(name, ())
        if one.key != copy.key and not one.skill.origin and _is_repository(one.scan, origin.repository)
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

    def join(self, key: Hashable, other: Hashable) -> None:
        first, later = sorted((self.of(key), self.of(other)))
        self._parents[later] = first
