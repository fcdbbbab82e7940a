"""Files to download, stored once under their content's hash, and the index that installers read."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from ..catalog import Catalog, Scan
from ..skills.lookalikes import SKILL_FILE
from ..skills.skill import Skill
from ..text import encodable, is_binary
from ..tree import Tree
from .urls import Urls, precedence, slug, unique_slugs

WELL_KNOWN = ".well-known/agent-skills/index.json"
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")  # not SVG, which can hold script
_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
_INSTALLER_MOST_FILES = 1000


@dataclass(frozen=True)
class Package:
    url: str  # of the ZIP
    name: str  # of the folder to install it as
    listed_as: str | None  # its name in the index, if an installer would take it


class Downloads:
    def __init__(self, catalog: Catalog, urls: Urls, publish_files: bool) -> None:
        self.files: dict[str, Callable[[], bytes]] = {}
        self._urls = urls
        self._digests: dict[str, str] = {}
        packed = [
            (scan, skill)
            for scan in catalog.scans
            for skill in sorted(scan.skills.values(), key=precedence)
            if skill.kind == "skill" and skill.document.digest and skill.is_whole and (publish_files or not skill.files)
        ]
        archives = {skill: self._archive(scan.mount.tree, skill) for scan, skill in packed}
        names = _index_names(packed)
        listed = {
            (scan.snapshot.source, skill.path, archives[skill]): names[skill]
            for scan, skill in packed
            if skill in names
        }
        self.packages = {
            skill: Package(
                archives[skill], _own_name(skill), listed.get((scan.snapshot.source, skill.path, archives[skill]))
            )
            for scan, skill in packed
        }
        self.files[WELL_KNOWN] = partial(self._index, names)

    def raw(self, tree: Tree, path: str) -> str:
        """The ending is ours, so that a server never sends HTML or SVG as such."""
        ending = PurePosixPath(path).suffix.lower()
        ending = ending if ending in IMAGES else ".bin" if is_binary(path, tree.read(path)) else ".txt"
        url = self._urls.own(f"files/{tree.digest(path)}{ending}")
        self.files.setdefault(url, partial(tree.read, path))
        return url

    def _archive(self, tree: Tree, skill: Skill) -> str:
        members = [(SKILL_FILE, skill.path, False)]
        members += (
            (encodable(file.name).replace("\\", "_"), file.path, file.is_executable)
            for file in skill.files
            if file.name != SKILL_FILE
        )
        identity = json.dumps([(name, tree.digest(path), is_executable) for name, path, is_executable in members])
        url = self._urls.own(f"files/{hashlib.sha256(identity.encode()).hexdigest()[:40]}.zip")

        def pack() -> bytes:
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as archive:
                for name, path, is_executable in members:
                    member = zipfile.ZipInfo(name)  # dated 1980, so that the same files give the same bytes
                    member.create_system, member.external_attr = 3, (0o100755 if is_executable else 0o100644) << 16
                    archive.writestr(member, tree.read(path), zipfile.ZIP_DEFLATED)
            self._digests[url] = hashlib.sha256(buffer.getvalue()).hexdigest()
            return buffer.getvalue()

        self.files.setdefault(url, pack)
        return url

    def _index(self, names: dict[Skill, str]) -> bytes:
        entries = []
        for skill, name in names.items():
            url = self.packages[skill].url
            if url not in self._digests:
                self.files[url]()
            # An installer skips an entry whose description is over 1,024 UTF-16 code units.
            description = skill.description.encode("utf-16-le")[:2048].decode("utf-16-le", "ignore")
            digest = f"sha256:{self._digests[url]}"
            entries.append(
                {"name": name, "type": "archive", "description": description, "url": f"../../{url}", "digest": digest}
            )
        return json.dumps({"$schema": _SCHEMA, "skills": entries}, indent=1).encode() + b"\n"


def _own_name(skill: Skill) -> str:
    return (slug(skill.name) or slug(skill.stem) or "skill")[:64].rstrip("-")


def _index_names(packed: list[tuple[Scan, Skill]]) -> dict[Skill, str]:
    """Each skill at its first ref. A later namesake is prefixed with its plugin or source."""
    first: dict[str, tuple[Scan, Skill]] = {}
    for scan, skill in packed:
        first.setdefault(f"{scan.snapshot.source}/{skill.path}", (scan, skill))
    wanted: dict[str, str] = {}
    late: dict[str, str] = {}
    taken = set()
    for key, (scan, skill) in first.items():
        if (
            skill.document.is_well_formed
            and skill.document.value("name")
            and skill.description
            and len(skill.files) < _INSTALLER_MOST_FILES
        ):
            if (name := _own_name(skill)) in taken:
                late[key] = f"{skill.plugin or scan.snapshot.source}-{name}"
            else:
                wanted[key] = name
            taken.add(name)
    return {first[key][1]: name for key, name in unique_slugs(wanted | late, most=64).items()}
