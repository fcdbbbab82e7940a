"""A skill: its file, what comes with it, and what is wrong with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..limits import OverLimit
from ..text import one_line
from ..tree import Tree, basename, join, parent
from .bundle import BundledFile, bundled_file, bundled_paths, folder_of, link_target
from .document import Document, Documents, over_limit
from .findings import Finding, Severity
from .lookalikes import COMMANDS, Lookalike, is_skill_file, split_at_agent_folder
from .manifests import Plugins, installed_from, mapping
from .owners import Owners
from .spec import check_spec, check_spelling

_MOST_OF_A_KIND = 50  # findings of one code in one file; the page still marks every one in place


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
    findings: tuple[Finding, ...]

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
        fields = self.document.fields
        value = (
            fields["tags"].value
            if "tags" in fields
            else mapping(fields["metadata"].value if "metadata" in fields else None).get("tags")
        )
        words = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
        return list(dict.fromkeys(one_line(word, 40) for word in words[:20] if isinstance(word, str) and word.strip()))

    @property
    def tools(self) -> list[str]:
        """Those of `allowed-tools`."""
        field = self.document.fields.get("allowed-tools")
        written = field and (" ".join(map(str, field.value)) if isinstance(field.value, list) else field.text)
        return re.findall(r"[^\s,()\[\]]+(?:\([^)]*\)?)?", written or "")

    def link_folders(self, file: str = "") -> tuple[str, ...]:
        """Where a relative link in one of its files may start: beside that file, or at the skill's top."""
        if file:
            return parent(join(self.folder or "", file)), self.folder or ""
        return tuple(dict.fromkeys(map(parent, (self.path, *self.routes))))


class SkillReader:
    """Reads the skills of one tree."""

    def __init__(self, tree: Tree, documents: Documents, plugins: Plugins, owners: Owners) -> None:
        self._tree, self._documents, self._plugins, self._owners = tree, documents, plugins, owners
        self._origins = installed_from(tree)

    def read(self, lookalike: Lookalike, repository_name: str) -> Skill:
        tree, path = self._tree, lookalike.path
        folder, stem = folder_of(tree, lookalike), _stem(lookalike) or repository_name
        document = self._documents.read(tree, path)
        files, problems = self._bundle(lookalike, folder or "")
        references = {
            file.name: self._documents.read(tree, file.path)
            for file in files
            if file.name.lower().endswith(".md") and file.size <= tree.limits.page_size
        }
        is_installed = any(map(split_at_agent_folder, lookalike.routes))
        skill = Skill(
            *(path, lookalike.routes, lookalike.kind, folder, stem, document, files, references, not problems),
            plugin=None if split_at_agent_folder(path) else self._plugins.holding(path),
            owners=self._owners.of(path),
            installed_from=self._origins.get(stem) if is_installed else None,
            findings=(),
        )
        return replace(skill, findings=(*self._findings(skill), *problems))

    def _bundle(self, lookalike: Lookalike, folder: str) -> tuple[tuple[BundledFile, ...], list[Finding]]:
        tree, limits = self._tree, self._tree.limits
        files, problems = [], []
        try:
            for path in bundled_paths(tree, lookalike):
                if not (file := bundled_file(tree, folder, path)):
                    message = f"`{path}` is a submodule, or a link that leads nowhere or out of the repository."
                    problems.append(Finding("broken-symlink", Severity.WARNING, message, "Commit the file itself."))
                elif file.size > limits.file_size:
                    problems.append(
                        over_limit(OverLimit(f"`{file.name}` is left out: it", "file_size", limits.file_size))
                    )
                else:
                    files.append(file)
            if sum(file.size for file in files) > limits.skill_size:
                raise OverLimit("No bundled file is shown: their size", "skill_size", limits.skill_size)
        except OverLimit as error:
            return (), [over_limit(error)]
        return tuple(files), problems

    def _findings(self, skill: Skill) -> Iterator[Finding]:
        document = skill.document
        for finding in document.findings:  # the specification does not cover commands
            yield finding if skill.kind == "skill" else replace(finding, code=finding.code.replace("spec-", "command-"))
        if skill.kind == "skill" and (document.text or not document.findings):
            yield from check_spec(document, skill.stem, self._tree.limits)
        yield from check_spelling(document)
        for file, one in {"": document, **skill.references}.items():
            for hidden in one.outline.hidden[:_MOST_OF_A_KIND]:
                message = (
                    f"{hidden.kind}, which an agent reads and a rendered view hides: “{one_line(hidden.text, 160)}”"
                )
                yield Finding(
                    "hidden-text", Severity.WARNING, message, "Remove it, or write it out.", hidden.line, file
                )
            broken = [
                link
                for link in one.outline.links
                if link_target(self._tree, link.text, skill.link_folders(file)) is None
            ]
            for link in broken[:_MOST_OF_A_KIND]:
                message = f"The link to `{one_line(link.text, 160)}` leads to no file in the repository."
                yield Finding(
                    "broken-link", Severity.WARNING, message, "Mend the path, or add the file.", link.line, file
                )


def _stem(lookalike: Lookalike) -> str:
    path = lookalike.entrance
    if lookalike.kind == "command":
        inside = path.partition(COMMANDS + "/")[2]
        return (parent(inside) or "commands" if is_skill_file(inside) else inside[:-3]).replace("/", ":")
    return basename(parent(path)) if is_skill_file(path) else basename(path)[:-3]
