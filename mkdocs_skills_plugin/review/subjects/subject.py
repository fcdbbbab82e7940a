"""Anything that a review can report on: a named set of files, on one side of a change."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...parsing.document import Document, Documents
from ...skills.plugins import Plugin
from ...skills.skill import Skill
from ...text import MARKDOWN
from ...tree import Mode, Node, Tree

SubjectKind = Literal["skill", "command", "plugin", "marketplace", "settings", "file", "submodule"]
INSTALLABLE = ("skill", "command", "plugin")  # the kinds that have a name of their own, wherever they lie


class SubjectFile(NamedTuple):
    """A submodule, or a link that leads nowhere, counts as a file that cannot be read."""

    tree: Tree
    path: str  # the real one
    is_checked: bool = True  # false: it is ordinary source, so a change to it is only listed
    is_left_out: bool = False  # by a limit on its skill

    @classmethod
    def at(cls, tree: Tree, path: str) -> "SubjectFile":
        """The path may pass through links."""
        return cls(tree, tree.resolve(path) or tree.own_path(path))

    @property
    def node(self) -> Node:
        return self.tree.nodes[self.path]

    @property
    def is_readable(self) -> bool:
        is_plain = self.node.mode in (Mode.FILE, Mode.EXECUTABLE) and not self.is_left_out
        return is_plain and self.tree.size(self.path) <= self.tree.limits.file_size

    def read(self) -> bytes:
        return self.tree.read(self.path) if self.is_readable else b""

    def has_content_of(self, other: "SubjectFile") -> bool:
        if self.node.id and other.node.id:
            return self.node.id == other.node.id
        if self.node.mode == other.node.mode == Mode.LINK:
            return self.tree.link_target(self.path) == other.tree.link_target(other.path)
        return self.is_readable and other.is_readable and self.read() == other.read()


class Symlink(NamedTuple):
    path: str
    target: str  # as written


@dataclass(frozen=True, eq=False, kw_only=True)
class ReviewSubject:
    kind: SubjectKind
    name: str
    path: str  # of its file, or a plugin's folder
    main_file: str  # which stands for it where a line is needed, and decides its owners
    files: dict[str, SubjectFile]  # by their names in it
    links: dict[str, Symlink] = field(default_factory=dict)  # the symbolic links in it, and on the way to it
    skill: Skill | None = None
    plugins: tuple[Plugin, ...] = ()  # those whose hooks, servers and subagents it answers for

    @property
    def noun(self) -> str:
        return {"settings": "settings file", "file": "linked file"}.get(self.kind, self.kind)

    @property
    def place(self) -> str:
        return self.skill.place if self.skill else self.path

    @property
    def description(self) -> str:
        if self.kind == "plugin":
            return self.plugins[0].value("description")
        return self.skill.description if self.skill else ""

    @property
    def is_in_a_marketplace(self) -> bool:
        return any(plugin.marketplace for plugin in self.plugins)

    @property
    def paths(self) -> list[str]:
        return [*(file.path for file in self.files.values()), *(link.path for link in self.links.values())]

    def is_own_file(self, path: str) -> bool:
        """A skill's own file is published even where bundled files are not."""
        return self.skill is not None and self.skill.path == path

    def document(self, name: str) -> Document | None:
        """None unless the file is Markdown that can be read."""
        file = self.files[name]
        if not file.is_readable:
            return None
        if self.skill and self.is_own_file(file.path):
            return self.skill.document
        if not name.lower().endswith(MARKDOWN):
            return None
        return (self.skill and self.skill.references.get(name)) or Documents().read(file.tree, file.path)
