"""A file that looks like a skill becomes one."""

import hashlib
import json
from collections.abc import Callable

from ..parsing.document import Document, Documents
from ..text import MARKDOWN
from ..tree import Mode, Tree
from .bundle import BundledFile, folder_of, read_bundle
from .curation import own_curation
from .layout import Layout
from .lock_file import origins
from .lookalikes import SKILL_FILE, Lookalike
from .owners import Owners
from .skill import Skill


class SkillReader:
    """Reads the skills of one tree."""

    def __init__(
        self, tree: Tree, layout: Layout, documents: Documents, owners: Owners, is_excluded: Callable[[str], bool]
    ) -> None:
        self._tree, self._layout, self._documents, self._owners = tree, layout, documents, owners
        self._is_excluded, self._origins = is_excluded, origins(tree)

    def read(self, lookalike: Lookalike, repository_name: str) -> Skill:
        tree, path, stem = self._tree, lookalike.path, lookalike.stem or repository_name
        files, left_out = read_bundle(tree, self._layout, lookalike, self._is_excluded)
        document, folder = self._documents.read(tree, path), folder_of(tree, lookalike)
        in_agent_folders = list(filter(None, map(self._layout.split, lookalike.routes)))
        return Skill(
            path=path,
            routes=lookalike.routes,
            kind=lookalike.kind,
            folder=folder,
            stem=stem,
            document=document,
            files=files,
            references={
                file.name: self._documents.read(tree, file.path)
                for file in files
                if file.name.lower().endswith(MARKDOWN)
            },
            left_out=tuple(left_out),
            digest=self._digest(document, files, "" if document.digest and not left_out else folder or path),
            plugins=lookalike.plugins,
            in_library=lookalike.in_library,
            is_at_top=any(not parts.above and parts.folder in self._layout.main_folders for parts in in_agent_folders),
            owners=self._owners.of(path),
            origin=self._origins.get(stem) if in_agent_folders else None,
            curation=own_curation(document),
        )

    def _digest(self, document: Document, files: tuple[BundledFile, ...], unread: str) -> str:
        """What could not be read, at or under `unread`, counts by git's id for it. Failing that, by where it is."""
        parts: list[object] = [(SKILL_FILE, document.digest, False)]
        parts += ((file.name, self._tree.digest(file.path), file.is_executable) for file in files)
        if unread:
            paths = self._tree.walk(unread) if self._tree.is_folder(unread) else [unread]
            parts += ((path[len(unread) :], self._identity(path)) for path in paths)
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _identity(self, path: str) -> str | None:
        own = self._tree.own_path(path)
        node = self._tree.file(path) or self._tree.nodes[own]
        return self._tree.link_target(own) if node.mode == Mode.LINK else node.id or node.location
