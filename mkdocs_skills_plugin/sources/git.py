"""Running git, and reading its objects. One `Git` belongs to one thread at a time."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ..errors import SkillsError
from ..tree import Mode, Node

os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # a missing git is our one-line error, not a failed import
from git import cmd, exc

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",  # not ext::, which runs a command
}
_CONFIG = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "gc.auto": "0", "maintenance.auto": "false"}
# Git gives these to a hook. They would point every command at that hook's repository.
_HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG_PARAMETERS"),
)
_STARTING = threading.Lock()
KEPT_BYTES = 200_000  # a file up to this size is read once, though every agent asks for it
# Git refuses to check these out, but a crafted tree can hold them.
_UNSAFE_PATH = re.compile(r"(^|[/\\])(\.{0,2}|\.git)([/\\]|$)", re.I)


class GitError(SkillsError):
    """Git failed, in its own words."""


class GitTimeout(Exception):
    pass


class _Command(cmd.Git):
    def execute(self, *arguments: Any, **options: Any) -> Any:
        """GitPython can add to a process's environment but not take from it, so ours changes while one starts."""
        with _STARTING:
            hidden = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
            try:
                return super().execute(*arguments, **options)
            except exc.GitCommandNotFound:
                raise SkillsError("git is not installed, or not on PATH. Install it.") from None
            finally:
                os.environ.update(hidden)

    def _parse_object_header(self, header_line: str) -> tuple[str, str, int]:
        """GitPython's own refuses the ids of a SHA-256 repository."""
        id_, kind, size = header_line.split()  # a ValueError if the object is missing
        return id_, kind, int(size)


class Git:
    """A repository's commands, and the store of its blobs."""

    def __init__(self, folder: Path, stop: threading.Event | None = None, **environment: str) -> None:
        """Another thread sets `stop` to end whatever is running."""
        self._git, self._stop = _Command(folder), stop or threading.Event()
        self._git.update_environment(**_ENVIRONMENT, **environment)
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, bytes] = {}

    def run(
        self,
        *arguments: str,
        stdin: str = "",
        config: Sequence[tuple[str, str]] = (),
        environment: Mapping[str, str] | None = None,
        seconds: float = float("inf"),
        strict: bool = False,
    ) -> str:
        """Configuration goes through the environment, so that none of it is in a command line or on disk.

        With `strict`, an error that git reports and works around is a failure too.
        """
        variables = dict(environment or {})
        number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for key, value in [*_CONFIG.items(), *config]:
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            number += 1
        with TemporaryFile() if stdin else open(os.devnull, "r+b") as lines:  # `communicate` cannot resume a pipe
            lines.write(os.fsencode(stdin))
            lines.seek(0)
            running = self._git.execute(
                ["git", *arguments],
                as_process=True,
                istream=lines,
                env=variables | {"GIT_CONFIG_COUNT": str(number)},
                start_new_session=True,  # no terminal to prompt on, and one group to stop
            )
        output, errors = map(os.fsdecode, self._finish(running.proc, time.monotonic() + seconds))
        if running.proc.returncode or (strict and "error: " in errors):
            raise GitError(_cause(errors) or f"git {arguments[0]} failed")
        return output

    def _finish(self, process: "subprocess.Popen[bytes]", deadline: float) -> tuple[bytes, bytes]:
        try:
            while time.monotonic() < deadline and not self._stop.is_set():
                with suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=0.1)
            raise GitTimeout
        finally:
            if process.returncode is None:
                with suppress(OSError):  # it has just ended
                    os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                process.wait()

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that git may answer with a failure."""
        try:
            return self.run(*arguments).strip()
        except GitError:
            return None

    def commit(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        found = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        return found if found and found.isalnum() else None

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def how_to_fetch(self) -> str:
        """A sentence on getting the refs and history that this clone may lack, if there is a way."""
        if self.ask("config", "--get", "remote.origin.url") is None:
            return ""
        everything = "--tags origin '+refs/heads/*:refs/remotes/origin/*'"
        if self.is_shallow():
            return f"This clone is shallow: run `git fetch --unshallow {everything}`."
        return f"If it is not fetched yet, run `git fetch {everything}`."

    def nodes(self, commit: str) -> dict[str, Node]:
        try:
            rows = self.run("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]
        except GitError:
            raise self._unreadable(f"commit {commit[:7]}") from None
        nodes = {}
        for row in rows:
            facts, _, path = row.partition("\t")
            mode, _, id_ = facts.split()
            if not _UNSAFE_PATH.search(path):
                nodes[path] = Node(Mode(mode), id_, path)
        return nodes

    def size(self, node: Node) -> int:
        if node.id not in self._sizes:
            try:
                self._sizes[node.id] = self._git.get_object_header(node.id)[2]
            except (ValueError, OSError):
                raise self._unreadable(node.location) from None
        return self._sizes[node.id]

    def read(self, node: Node) -> bytes:
        if node.id in self._blobs:
            return self._blobs[node.id]
        try:
            _, _, size, data = self._git.get_object_data(node.id)
        except (ValueError, OSError):
            raise self._unreadable(node.location) from None
        if len(data) != size:
            raise self._unreadable(node.location)
        if size <= KEPT_BYTES:
            self._blobs[node.id] = data
        return data

    def digest(self, node: Node) -> str:
        return node.id

    def _unreadable(self, what: str) -> GitError:
        self.close()
        return GitError(
            f"git cannot read {what} in {self._git.working_dir}: the clone is partial or damaged."
            " Run `git fetch --refetch --no-filter`"
        )

    def close(self) -> None:
        self._git.clear_cache()


def _cause(errors: str) -> str:
    """Git's words on one line, without its chatter."""
    lines = [line.strip() for line in errors.splitlines() if not re.match(r"hint:|warning:|[\d:.]{15} |\s*$", line)]
    fatal = next((number for number, line in enumerate(lines) if line.startswith("fatal: ")), 0)
    chosen = [*lines[:fatal][-2:], *lines[fatal : fatal + 3]]
    return "; ".join(re.sub("^(fatal|error): ", "", line).rstrip(".") for line in chosen).replace(":;", ":")
