"""A skill: its file, what comes with it, and what is wrong with it."""

import re
from dataclasses import dataclass
from typing import Literal

from ..text import one_line
from ..tree import join, parent
from .bundle import BundledFile
from .document import Document
from .fields import Field
from .findings import Finding
from .manifests import mapping


@dataclass(frozen=True, slots=True, eq=False)
class Skill:
    path: str  # the real one
    routes: tuple[str, ...]
    kind: Literal["skill", "command"]
    folder: str | None
    stem: str  # the name that its place gives it
    document: Document
    files: tuple[BundledFile, ...]
    references: dict[str, Document]  # its bundled Markdown, by name
    is_whole: bool  # false if a limit or a broken link kept a file out
    plugin: str | None
    owners: tuple[str, ...]
    installed_from: str | None
    findings: tuple[Finding, ...] = ()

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
    def tags(self) -> list[str]:
        values = {key: field.value for key, field in self.document.fields.items()}
        value = values.get("tags") or mapping(values.get("metadata")).get("tags")
        words = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
        return list(dict.fromkeys(one_line(word, 40) for word in words[:20] if isinstance(word, str) and word.strip()))

    @property
    def tools(self) -> list[str]:
        """Those of `allowed-tools`."""
        field = self.document.fields.get("allowed-tools")
        return tools_in(field) if field else []

    @property
    def documents(self) -> dict[str, Document]:
        """All its Markdown, by name. Its own file has the empty name."""
        return {"": self.document, **self.references}

    def link_folders(self, file: str = "") -> tuple[str, ...]:
        """Where a relative link in one of its files may start: beside that file, or at the skill's top."""
        if file:
            return parent(join(self.folder or "", file)), self.folder or ""
        return tuple(dict.fromkeys(map(parent, (self.path, *self.routes))))


def tools_in(field: Field) -> list[str]:
    written = " ".join(map(str, field.value)) if isinstance(field.value, list) else field.text
    return re.findall(r"[^\s,()\[\]]+(?:\([^)]*\)?)?", written)
