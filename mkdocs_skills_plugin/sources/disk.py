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
from .git import Git

_KEPT_BYTES = 200_000


class Disk:
    """The store of a working tree."""

    def __init__(self, top: Path) -> None:
        self._top = str(top)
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

        listed = _listed(git) if git else _listed_outside_git(top)
        found = (self._as_it_is(node) for node in listed if is_plain(parent(node.location)))
        return {node.location: node for node in found if node}

    def _as_it_is(self, node: Node) -> Node | None:
        if node.mode == Mode.SUBMODULE:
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
        if node.mode == Mode.LINK and node.id:
            return node  # with core.symlinks=false a link is checked out as a file that holds its target
        if os.name != "posix":
            return node
        return node._replace(mode=Mode.EXECUTABLE if facts.st_mode & stat.S_IXUSR else Mode.FILE)

    def size(self, node: Node) -> int:
        return self._sizes[node.location]

    def read(self, node: Node) -> bytes:
        if node.location in self._blobs:
            return self._blobs[node.location]
        path = Path(self._top, node.location)
        try:
            data = os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
        except OSError as error:
            raise SkillsError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
        if len(data) <= _KEPT_BYTES:
            self._blobs[node.location] = data
        return data

    def digest(self, node: Node) -> str:
        data = self.read(node)
        return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()  # as git would name it


def _listed(git: Git) -> list[Node]:
    modified = set(git.run("ls-files", "-z", "--modified").split("\0"))
    nodes = []
    for row in git.run("ls-files", "-z", "--stage").split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        mode, id_, _ = facts.split()
        nodes.append(Node(Mode(mode), "" if path in modified else id_, path))
    for path in git.run("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]:
        # Git does not enter another repository, and lists it with a final slash.
        nodes.append(Node(Mode.SUBMODULE if path.endswith("/") else Mode.FILE, "", path.rstrip("/")))
    return nodes


def _listed_outside_git(top: Path) -> list[Node]:
    """An empty repository borrows the folder, so that its .gitignore files still hold."""
    with TemporaryDirectory() as empty:
        git = Git(top, GIT_DIR=empty, GIT_WORK_TREE=str(top))
        git.run("init", "--quiet", "--template=")
        return _listed(git)
