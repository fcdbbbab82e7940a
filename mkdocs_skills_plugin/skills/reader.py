"""A file that looks like a skill becomes one, with its findings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..text import one_line
from ..tree import Tree, basename, parent
from .bundle import folder_of, link_target, read_bundle
from .document import Document, Documents
from .findings import Finding, Severity
from .lookalikes import COMMANDS, Lookalike, is_skill_file, split_at_agent_folder
from .manifests import Plugins, installed_from
from .owners import Owners
from .skill import Skill
from .spec import check_spec, check_spelling

_MOST_OF_A_KIND = 50  # findings of one code in one file; the page still marks every one in place


class SkillReader:
    """Reads the skills of one tree."""

    def __init__(
        self, tree: Tree, documents: Documents, plugins: Plugins, owners: Owners, is_excluded: Callable[[str], bool]
    ) -> None:
        self._tree, self._documents, self._plugins, self._owners = tree, documents, plugins, owners
        self._is_excluded, self._origins = is_excluded, installed_from(tree)

    def read(self, lookalike: Lookalike, repository_name: str) -> Skill:
        tree, path, stem = self._tree, lookalike.path, _stem(lookalike) or repository_name
        files, problems = read_bundle(tree, lookalike, self._is_excluded)
        skill = Skill(
            path=path,
            routes=lookalike.routes,
            kind=lookalike.kind,
            folder=folder_of(tree, lookalike),
            stem=stem,
            document=self._documents.read(tree, path),
            files=files,
            references={
                file.name: self._documents.read(tree, file.path)
                for file in files
                if file.name.lower().endswith((".md", ".markdown"))
            },
            is_whole=not problems,
            plugin=None if split_at_agent_folder(path) else self._plugins.holding(path),
            owners=self._owners.of(path),
            installed_from=self._origins.get(stem) if any(map(split_at_agent_folder, lookalike.routes)) else None,
        )
        return replace(skill, findings=(*self._findings(skill), *problems))

    def _findings(self, skill: Skill) -> Iterator[Finding]:
        document = skill.document
        for finding in document.findings:  # the specification does not cover commands
            yield finding if skill.kind == "skill" else replace(finding, code=finding.code.replace("spec-", "command-"))
        if skill.kind == "skill" and (document.text or not document.findings):
            yield from check_spec(document, skill.stem, self._tree.limits)
        yield from check_spelling(document)
        yield from self._in_text(skill, "", document)
        for file, reference in skill.references.items():
            unread = (one for one in reference.findings if one.code in ("encoding", "over-limit"))
            yield from (replace(one, file=file, severity=Severity.WARNING) for one in unread)
            yield from self._in_text(skill, file, reference)

    def _in_text(self, skill: Skill, file: str, document: Document) -> Iterator[Finding]:
        for kind, text, line in document.outline.hidden[:_MOST_OF_A_KIND]:
            message = f"{kind}, which an agent reads and a rendered view hides: “{one_line(text, 160)}”."
            yield Finding("hidden-text", Severity.WARNING, message, "Remove it, or write it out.", line, file)
        folders = skill.link_folders(file)
        broken = [link for link in document.outline.links if link_target(self._tree, link.text, folders) is None]
        for url, line in broken[:_MOST_OF_A_KIND]:
            message = f"The link to `{one_line(url, 160)}` leads to no file in the repository."
            yield Finding("broken-link", Severity.WARNING, message, "Mend the path, or add the file.", line, file)


def _stem(lookalike: Lookalike) -> str:
    path = lookalike.entrance
    if lookalike.kind == "command":
        inside = path.partition(COMMANDS + "/")[2]
        return (parent(inside) or "commands" if is_skill_file(inside) else inside[:-3]).replace("/", ":")
    return basename(parent(path)) if is_skill_file(path) else basename(path)[:-3]
