"""Reads the bytes of a working tree's files."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from ..errors import SkillsError
from ..tree import Mode, Node
from .git_objects import KEPT_BYTES, Objects
from .working_tree import WorkingTree

_QUICKER_TO_ASK = 50_000  # a file of more bytes takes longer to hash than git takes to answer


class WorkingTreeStore:
    def __init__(self, top: Path, files: WorkingTree, objects: Objects | None, as_committed: bool) -> None:
        """What a sparse checkout leaves out comes from git, and with `as_committed`, so does every unchanged file."""
        self._top, self._files, self._objects, self._as_committed = top, files, objects, as_committed
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}

    def size(self, node: Node) -> int:
        if objects := self._holder(node):
            return objects.size(node)
        if node.location not in self._sizes:
            with self._opening(node) as path:
                self._sizes[node.location] = os.lstat(path).st_size
        return self._sizes[node.location]

    def read(self, node: Node) -> bytes:
        if objects := self._holder(node):
            return objects.read(node)
        if node.location in self._blobs:
            return self._blobs[node.location]
        with self._opening(node) as path:
            if node.mode == Mode.LINK and os.path.islink(path):
                data = os.fsencode(os.readlink(path).replace(os.sep, "/"))
            else:
                with open(path, "rb") as file:
                    data = file.read()
        if self._as_committed and b"\r\n" in data and self._is_stored_with_lf(node):
            data = data.replace(b"\r\n", b"\n")
        if len(data) <= KEPT_BYTES:
            self._blobs[node.location] = data
        return data

    def digest(self, node: Node) -> str:
        if node.location not in self._digests:
            is_as_in_git = self._holder(node) or self._is_its_blob(node)
            self._digests[node.location] = node.id if is_as_in_git else self._hash(node)
        return self._digests[node.location]

    def _hash(self, node: Node) -> str:
        """As git would name it."""
        data, is_sha256 = self.read(node), len(self._files.head or "") == 64
        return hashlib.new("sha256" if is_sha256 else "sha1", b"blob %d\0%b" % (len(data), data)).hexdigest()

    def _holder(self, node: Node) -> Objects | None:
        is_from_git = node.id and (self._as_committed or node.location in self._files.absent)
        return self._objects if is_from_git else None

    def _is_its_blob(self, node: Node) -> bool:
        """Git calls a file unchanged even if it converted it. Converting line ends always changes the size."""
        if not self._objects or not node.id or self.size(node) < _QUICKER_TO_ASK:
            return False
        is_doubtful = node.location in self._files.unchecked or node.location in self._filtered
        return not is_doubtful and self._objects.size(node) == self.size(node)

    def _is_stored_with_lf(self, node: Node) -> bool:
        """Whether `git add` would convert this file's line ends."""
        assert self._objects
        git = self._objects.git
        facts = git.run("ls-files", "-z", "--eol", "--cached", "--others", "--", node.location).partition("\t")[0]
        stored, on_disk, attribute = (fact.strip() for fact in re.split("i/|w/|attr/", facts or "i/w/attr/")[1:])
        if attribute and not attribute.startswith("text=auto"):
            return attribute != "-text"
        is_automatic = attribute or (git.ask("config", "core.autocrlf") or "").lower() in ("true", "input")
        return bool(is_automatic) and on_disk != "-text" and stored not in ("crlf", "mixed")

    @cached_property
    def _filtered(self) -> set[str]:
        """The files that git converts in some other way."""
        assert self._objects
        plain = ":(exclude,attr:!filter !ident !working-tree-encoding)"
        rows = self._objects.git.run("ls-files", "-z", "--", plain, environment={"GIT_LITERAL_PATHSPECS": "0"})
        return set(rows.split("\0"))

    @contextmanager
    def _opening(self, node: Node) -> Iterator[str]:
        path = f"{self._top}/{node.location}"
        try:
            yield path
        except OSError as error:
            remedy = " Check its permissions." if isinstance(error, PermissionError) else ""
            raise SkillsError(f"{path} cannot be read: {error.strerror}.{remedy}") from None
