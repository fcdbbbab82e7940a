"""The indexes that the `skills` installer reads: one for the site, and one for each skill that has a namesake."""

import json
from collections import Counter
from functools import partial
from typing import NamedTuple

from ..catalog import Catalog, Scan
from ..parsing.front_matter import core_scalar
from ..skills.skill import Skill, precedence
from .downloads import WELL_KNOWN, Downloads
from .page import File
from .urls import Urls, slug, unique_slugs

_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
_MOST_FILES = 1000


class Listed(NamedTuple):
    folder: str  # of the site, whose index offers this skill and no other under that name
    name: str


class _Offer(NamedTuple):
    scan: Scan
    skill: Skill
    archive: str


class InstallerIndex:
    def __init__(self, catalog: Catalog, urls: Urls, downloads: Downloads) -> None:
        self.files: dict[str, File] = {}
        self._downloads = downloads
        self._listed: dict[tuple[str, str, str], Listed] = {}
        order = {source: number for number, source in enumerate(catalog.scans_by_source)}
        offers = [
            _Offer(scan, skill, archive)
            for scan, skill in catalog.current()
            if skill.is_offered and _is_taken(scan, skill) and (archive := downloads.archive(scan.mount.tree, skill))
        ]
        offers.sort(
            key=lambda one: (
                bool(one.skill.copy_of),
                not one.skill.curation.original,
                order[one.scan.snapshot.source],
                precedence(one.skill),
            )
        )
        names = _names(offers)
        self._publish("", names)
        # `--skill` also matches the name in the front matter, so from the site's index it would install every namesake.
        answering = Counter(name for one in offers for name in {names[one], one.skill.name.lower()})
        for one in offers:
            listed = Listed("", names[one])
            if answering[names[one]] > 1 or names[one] != _own_name(one.skill):
                listed = Listed(urls.skill(one.scan, one.skill), _own_name(one.skill))
                self._publish(listed.folder, {one: listed.name})
            self._listed[one.scan.snapshot.source, one.skill.path, one.skill.digest] = listed

    def listed(self, scan: Scan, skill: Skill) -> Listed | None:
        return self._listed.get((scan.snapshot.source, skill.path, skill.digest))

    def _publish(self, folder: str, names: dict[_Offer, str]) -> None:
        self.files[folder + WELL_KNOWN] = File(partial(self._index, "../" * (folder.count("/") + 2), names))

    def _index(self, up: str, names: dict[_Offer, str]) -> bytes:
        entries = [
            {
                "name": name,
                "type": "archive",
                # The installer skips an entry whose description is over 1,024 UTF-16 code units.
                "description": one.skill.description.encode("utf-16-le")[:2048].decode("utf-16-le", "ignore"),
                "url": up + one.archive,
                "digest": f"sha256:{self._downloads.sha256(one.archive)}",
            }
            for one, name in names.items()
        ]
        return json.dumps({"$schema": _SCHEMA, "skills": entries}, indent=1).encode() + b"\n"


def _is_taken(scan: Scan, skill: Skill) -> bool:
    """The installer wants a bare fence, and a name and description that YAML reads as text."""
    fields = [skill.document.fields.get(key) for key in ("name", "description")]
    return (
        skill.document.is_well_formed
        and all(
            one and one.text and isinstance(core_scalar(one.text) if one.is_plain else one.value, str) for one in fields
        )
        and scan.mount.tree.read(skill.path).startswith((b"---\n", b"---\r\n"))
        and bool(_own_name(skill))
        and skill.ships_whole
        and len(skill.files) < _MOST_FILES
    )


def _own_name(skill: Skill) -> str:
    """An index takes only Latin names."""
    return (slug(skill.name) or slug(skill.stem))[:64].rstrip("-")


def _names(offers: list[_Offer]) -> dict[_Offer, str]:
    """A later namesake is prefixed with its plugin or source."""
    keys = {f"{one.scan.snapshot.source}/{one.skill.path}": one for one in offers}
    first: dict[str, str] = {}
    for key, one in keys.items():
        first.setdefault(_own_name(one.skill), key)
    wanted = {key: name for name, key in first.items()}
    for key, (scan, skill, _) in keys.items():
        wanted.setdefault(key, f"{skill.plugin or scan.snapshot.source}-{_own_name(skill)}")
    return {keys[key]: name for key, name in unique_slugs(wanted, most=64).items()}
