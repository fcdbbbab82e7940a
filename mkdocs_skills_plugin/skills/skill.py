"""A skill: its file, what comes with it, and what is wrong with it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..parsing.document import Document
from ..parsing.fields import Field
from ..rules import Finding, Rule
from ..tree import join, parent
from .bundle import BundledFile
from .curation import Curation
from .lock_file import Origin
from .lookalikes import Kind, install_name
from .plugins import Plugin


class CopyOf(NamedTuple):
    source: str
    path: str
    identical: bool


@dataclass(frozen=True, slots=True, eq=False)
class Skill:
    path: str  # the real one
    routes: tuple[str, ...]
    kind: Kind
    folder: str | None
    stem: str  # the name that its place gives it
    document: Document
    files: tuple[BundledFile, ...]
    references: dict[str, Document]  # its bundled Markdown, by name
    left_out: tuple[Finding, ...]  # for each file that a limit or a broken link kept out of `files`
    digest: str  # equal for two skills only if all their files are
    plugins: tuple[Plugin, ...]  # those that ship it
    in_library: bool
    is_at_top: bool  # in an agent's folder at the repository's root
    owners: tuple[str, ...]
    origin: Origin | None  # by the installer's lock file
    curation: Curation
    # These take the whole catalog to see.
    family: int | None = None  # shared with its namesakes and copies
    is_original: bool = False
    copy_of: CopyOf | None = None  # set only where `original` or a lock file gives the direction
    findings: tuple[Finding, ...] = ()  # the gravest first

    @property
    def is_whole(self) -> bool:
        return not self.left_out

    @property
    def ships_whole(self) -> bool:
        """False if a file's content is elsewhere, or it needs a file that its ZIP lacks."""
        return all(one.rule not in (Rule.STAND_IN, Rule.BUNDLED_STAND_IN, Rule.NOT_BUNDLED) for one in self.findings)

    @property
    def plugin(self) -> str | None:
        return self.plugins[0].declared_name if self.plugins else None

    @property
    def name(self) -> str:
        return (self.kind == "skill" and self.document.value("name")) or self.stem

    @property
    def description(self) -> str:
        return self.document.value("description")

    @property
    def place(self) -> str:
        """Its folder, or its file if it has none."""
        return self.folder or self.path

    @property
    def is_shipped(self) -> bool:
        """Meant to be installed elsewhere."""
        return self.in_library or bool(self.plugins)

    @property
    def is_offered(self) -> bool:
        """An unlisted skill keeps its page and its place in announcements, and appears nowhere else."""
        return self.curation.state != "unlisted"

    @property
    def install_name(self) -> str:
        return install_name(self.name, self.stem)

    def accepted(self, *words: str) -> str | None:
        """The reason for which it may keep a finding or flag that has one of these gate words."""
        return next(filter(None, map(self.curation.accept.get, words)), None)

    @property
    def tools(self) -> list[str]:
        """Those of `allowed-tools`."""
        field = self.document.fields.get("allowed-tools")
        return tools_in(field) if field else []

    @property
    def documents(self) -> dict[str, Document]:
        """All its Markdown, by name. Its own file has the empty name."""
        return {"": self.document, **self.references}

    def path_of(self, finding: Finding) -> str:
        """Of the file that one of its findings is in."""
        return join(self.folder or "", finding.file) if finding.file else self.path

    def link_folders(self, file: str = "") -> tuple[str, ...]:
        """Where a relative link in one of its files may start: beside that file, or at the skill's top."""
        if file:
            return parent(join(self.folder or "", file)), self.folder or ""
        return tuple(dict.fromkeys(map(parent, (self.path, *self.routes))))


def precedence(skill: Skill) -> tuple[bool, bool, bool, bool, int, str]:
    """Who has the first claim on a name: a skill that agents read at the top, before its copies elsewhere."""
    is_command, is_plain = skill.kind == "command", re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", skill.stem)
    return (
        is_command,
        not skill.is_at_top,
        is_command and bool(skill.plugins),
        not is_plain,
        skill.path.count("/"),
        skill.path,
    )


def tools_in(field: Field) -> list[str]:
    written = " ".join(map(str, field.value)) if isinstance(field.value, list) else field.text
    return re.findall(r"[^\s,()\[\]]+(?:\([^)]*\)?)?", written)
