"""A folder as it is on disk: tracked files, and untracked ones that git does not ignore."""

import hashlib
import os
import stat
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import SkillsError
from ..tree import Mode, Node, is_within, parent
from .git import KEPT_BYTES, Git


class Disk:
    """The store of a working tree."""

    def __init__(self, top: Path, committed: Git | None = None) -> None:
        """With `committed`, unchanged files come from git, untouched by line end conversion or a sparse checkout."""
        self._top, self._committed = str(top), committed
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, bytes] = {}

    def nodes(self, git: Git | None, outputs: Sequence[Path]) -> dict[str, Node]:
        """`outputs` are folders that the build writes, which must not be read back as skills."""
        top = Path(self._top)
        skipped = [path.relative_to(top).as_posix() for path in outputs if top in path.parents]

        @cache
        def is_plain(folder: str) -> bool:
            # A tracked folder that has since become a link would lead out of the repository.
            return os.path.realpath(top / folder) == str(top / folder) and not any(
                is_within(folder, output) for output in skipped
            )

        listed, lacking = _listed(git) if git else _listed_outside_git(top)
        found = (self._as_it_is(node, lacking) for node in listed if is_plain(parent(node.location)))
        return {node.location: node for node in found if node}

    def _as_it_is(self, node: Node, lacking: set[str]) -> Node | None:
        if node.mode == Mode.SUBMODULE or (self._committed and node.id):
            return node
        try:
            facts = os.lstat(f"{self._top}/{node.location}")
        except OSError:
            return None  # tracked, but deleted
        self._sizes[node.location] = facts.st_size
        if stat.S_ISLNK(facts.st_mode):
            return node._replace(mode=Mode.LINK)
        if not stat.S_ISREG(facts.st_mode):
            return None
        if node.mode == Mode.LINK and (node.id or "core.symlinks" in lacking):
            return node  # checked out as a file that holds its target
        if "core.filemode" in lacking:
            return node if node.mode == Mode.EXECUTABLE else node._replace(mode=Mode.FILE)
        return node._replace(mode=Mode.EXECUTABLE if facts.st_mode & stat.S_IXUSR else Mode.FILE)

    def size(self, node: Node) -> int:
        return self._committed.size(node) if self._committed and node.id else self._sizes[node.location]

    def read(self, node: Node) -> bytes:
        if self._committed and node.id:
            return self._committed.read(node)
        if node.location in self._blobs:
            return self._blobs[node.location]
        path = Path(self._top, node.location)
        try:
            data = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
        except OSError as error:
            raise SkillsError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
        if len(data) <= KEPT_BYTES:
            self._blobs[node.location] = data
        return data

    def digest(self, node: Node) -> str:
        if self._committed and node.id:
            return node.id
        data = self.read(node)
        return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()  # as git would name it


def _listed(git: Git) -> tuple[list[Node], set[str]]:
    """The files, and what git knows this file system to lack: `core.symlinks`, `core.filemode`."""
    modified = set(git.run("ls-files", "-z", "--modified").split("\0"))
    if head := git.commit("HEAD"):
        modified.update(git.run("diff-index", "-z", "--cached", "--name-only", head, "--").split("\0"))
    nodes = []
    for row in git.run("ls-files", "-z", "--stage").split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        mode, id_, _ = facts.split()
        nodes.append(Node(Mode(mode), id_ if head and path not in modified else "", path))
    for path in git.run("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]:
        # Git does not enter another repository, and lists it with a final slash.
        nodes.append(Node(Mode.SUBMODULE if path.endswith("/") else Mode.FILE, "", path.rstrip("/")))
    config = git.ask("config", "--type=bool", "--get-regexp", r"^core\.(symlinks|filemode)$") or ""
    return nodes, {key for key, value in dict(map(str.split, config.splitlines())).items() if value == "false"}


def _listed_outside_git(top: Path) -> tuple[list[Node], set[str]]:
    """An empty repository borrows the folder, so that its .gitignore files still hold."""
    with TemporaryDirectory() as empty:
        git = Git(top, GIT_DIR=empty, GIT_WORK_TREE=str(top))
        git.run("init", "--quiet", "--template=")
        return _listed(git)
