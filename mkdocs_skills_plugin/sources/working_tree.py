"""Lists a folder as it is on disk: tracked files, and untracked ones that git does not ignore."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from ..text import count
from ..tree import Mode, Node, ancestors, parent
from .git import Git
from .git_commits import mode_of


class WorkingTree:
    """Git has compared the tracked files with its index already, so only the others are looked at."""

    def __init__(self, git: Git, outputs: Sequence[Path]) -> None:
        self._git, self._top = git, git.folder
        self.head = git.commit("HEAD")
        self.nodes: dict[str, Node] = {}
        self.unchecked: set[str] = set()  # git was told to assume that these are unchanged
        self.absent: dict[str, Node] = {}  # left out by a sparse checkout
        to_look_at = self._read_index()
        written = {path.relative_to(self._top).as_posix() for path in outputs if self._top in path.parents}
        self._keep_real_folders(written)
        for path in to_look_at & self.nodes.keys():
            if node := self._as_it_is(self.nodes.pop(path)):
                self.nodes[path] = node

    def drop_unfetched(self) -> tuple[str, ...]:
        """A partial clone may lack what its sparse checkout leaves out. Returns a notice if it does."""
        if not self.absent or not self.head:
            return ()
        rows = self._git.ask("rev-list", "--objects", "--missing=print", "--quiet", "--no-walk", self.head) or ""
        missing = {row[1:] for row in rows.split() if row.startswith("?")}
        if not (lost := [self.nodes.pop(path) for path, node in self.absent.items() if node.id in missing]):
            return ()
        return (
            f"This sparse checkout leaves out {count(len(lost), 'file')} that git has not fetched, so any skills or"
            " owners there are not read. Run `git sparse-checkout disable`.",
        )

    def _read_index(self) -> set[str]:
        """Returns the paths of which git does not vouch for the mode."""
        rows = self._git.run("ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard")
        changed, modes = set(), {mode.value: mode for mode in Mode}
        for row in rows.split("\0")[:-1]:
            if row.startswith("?"):  # git does not enter another repository, and lists it with a final slash
                path = row[2:].rstrip("/")
                self.nodes[path] = Node(Mode.SUBMODULE if row.endswith("/") else Mode.FILE, "", path)
                changed.add(path)
                continue
            facts, _, path = row.partition("\t")
            tag, mode, id_, _ = facts.split()
            self.nodes[path] = Node(modes[mode], id_, path)
            if tag in "CMcm":
                changed.add(path)
            elif tag != "H":
                self.unchecked.add(path)
        changed |= self._staged() & self.nodes.keys()
        for path in changed:
            if self.nodes[path].mode != Mode.SUBMODULE:
                self.nodes[path] = self.nodes[path]._replace(id="")
        return changed | self.unchecked

    def _staged(self) -> set[str]:
        if not self.head:
            return set(self.nodes)
        return set(self._git.run("diff-index", "-z", "--cached", "--name-only", self.head, "--").split("\0"))

    def _keep_real_folders(self, outputs: set[str]) -> None:
        """A tracked folder that has since become a link would lead out of the repository."""
        folders = {above for folder in set(map(parent, self.nodes)) for above in ancestors(folder)} - {""}
        if left_out := {folder for folder in folders if folder in outputs or os.path.islink(f"{self._top}/{folder}")}:
            inside = tuple(f"{folder}/" for folder in left_out)
            self.nodes = {path: node for path, node in self.nodes.items() if not path.startswith(inside)}

    def _as_it_is(self, node: Node) -> Node | None:
        path = f"{self._top}/{node.location}"
        try:
            mode = mode_of(os.lstat(path).st_mode)
        except OSError:
            if node.id and node.location in self.unchecked:
                return self.absent.setdefault(node.location, node)
            return node if node.mode == Mode.SUBMODULE else None  # tracked, but deleted
        if node.mode == Mode.SUBMODULE and not mode:
            return self._repository(node)
        if mode is None or mode == Mode.LINK:
            return node._replace(mode=mode) if mode else None
        if node.mode == Mode.LINK and "core.symlinks" in self._lacking:
            return node  # checked out as a file that holds its target
        if "core.filemode" in self._lacking:
            return node if node.mode == Mode.EXECUTABLE else node._replace(mode=Mode.FILE)
        return node._replace(mode=mode)

    def _repository(self, node: Node) -> Node | None:
        """With the commit that it is at. Another working tree of this same repository is no part of this one."""
        folder = self._top / node.location
        if not (folder / ".git").exists():
            return node
        inner, question = Git(folder), ("rev-parse", "--path-format=absolute", "--git-common-dir")
        if not node.id and inner.ask(*question) == self._git.ask(*question):
            return None
        return node._replace(id=inner.commit("HEAD") or node.id)

    @cached_property
    def _lacking(self) -> set[str]:
        """What git knows this file system to lack."""
        config = self._git.ask("config", "--type=bool", "--get-regexp", r"^core\.(symlinks|filemode)$") or ""
        return {key for key, value in dict(map(str.split, config.splitlines())).items() if value == "false"}


def list_files(top: Path, git: Git | None, outputs: Sequence[Path]) -> WorkingTree:
    with _git_for(top, git) as own:
        return WorkingTree(own, outputs)


def list_ignored(top: Path, git: Git | None, paths: Collection[str]) -> list[str]:
    with _git_for(top, git) as own:
        return own.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *paths).split("\0")[:-1]


@contextmanager
def _git_for(top: Path, git: Git | None) -> Iterator[Git]:
    """Outside git, an empty repository borrows the folder, so that its .gitignore files still hold."""
    if git:
        yield git
        return
    with TemporaryDirectory() as empty:
        borrowed = Git(top, GIT_DIR=empty, GIT_WORK_TREE=str(top))
        borrowed.run("init", "--quiet", "--template=")
        yield borrowed
