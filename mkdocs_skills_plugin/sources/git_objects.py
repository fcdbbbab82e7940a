"""Reading a repository's objects, through a `git cat-file` that stays open between requests."""

import subprocess
import threading
from contextlib import suppress

from ..tree import Node
from . import git_process
from .git import Git, GitError

KEPT_BYTES = 200_000  # a file up to this size is read once, though every agent asks for it
_SIZE, _CONTENT = "--batch-check", "--batch"
_MOST_IDLE = 16  # each holds two files open, and there can be hundreds of sources
_idle: dict[tuple["Objects", str], git_process.Process] = {}  # the longest idle first
_idle_lock = threading.Lock()


class Objects:
    """The store of a commit's files. One thread uses it at a time."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, bytes] = {}

    def size(self, node: Node) -> int:
        if node.id not in self._sizes:
            self._sizes[node.id], _ = self._ask(_SIZE, node.id, node.location)
        return self._sizes[node.id]

    def read(self, node: Node) -> bytes:
        if node.id in self._blobs:
            return self._blobs[node.id]
        data = self.content(node.id, node.location)
        if len(data) <= KEPT_BYTES:
            self._blobs[node.id] = data
        return data

    def digest(self, node: Node) -> str:
        return node.id

    def content(self, id_: str, what: str) -> bytes:
        """Of any object. `what` names it in an error."""
        return self._ask(_CONTENT, id_, what)[1]

    def close(self) -> None:
        for mode in (_SIZE, _CONTENT):
            if reader := self._take(mode):
                git_process.stop(reader)

    def _ask(self, mode: str, id_: str, what: str) -> tuple[int, bytes]:
        git = self.git
        reader = self._take(mode) or git_process.start(
            ["cat-file", mode], git.folder, git.environment, stderr=subprocess.DEVNULL
        )
        with suppress(OSError, ValueError):
            answer = _answer(reader, id_, has_content=mode == _CONTENT)
            self._put_back(mode, reader)
            return answer
        git_process.stop(reader)
        raise GitError(
            f"git cannot read {what} in {git.folder}: the clone is partial or damaged."
            " Run `git fetch --refetch --no-filter`"
        )

    def _take(self, mode: str) -> git_process.Process | None:
        with _idle_lock:
            return _idle.pop((self, mode), None)

    def _put_back(self, mode: str, reader: git_process.Process) -> None:
        with _idle_lock:
            _idle[self, mode] = reader
            if len(_idle) > _MOST_IDLE:
                git_process.stop(_idle.pop(next(iter(_idle))))


def close_readers() -> None:
    """Those of every repository. One starts again if it is needed."""
    with _idle_lock:
        while _idle:
            git_process.stop(_idle.popitem()[1])


def _answer(reader: git_process.Process, id_: str, has_content: bool) -> tuple[int, bytes]:
    """A ValueError if the object is missing or cut short."""
    assert reader.stdin and reader.stdout
    reader.stdin.write(f"{id_}\n".encode())
    reader.stdin.flush()
    _, _, size = reader.stdout.readline().split()
    data = reader.stdout.read(int(size)) if has_content else b""
    if has_content and reader.stdout.read(1) != b"\n":
        raise ValueError(id_)
    return int(size), data
