"""Running git, and reading its objects. One `Git` belongs to one thread at a time."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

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
_KEPT_BYTES = 200_000
# Git refuses to check these out, but a crafted tree can hold them.
_UNSAFE_PATH = re.compile(r"(^|[/\\])(\.{0,2}|\.git)([/\\]|$)", re.I)


class GitError(SkillsError):
    """Git failed, in its own words."""


class GitTimeout(SkillsError):
    pass


class Git:
    """A repository's commands, and the store of its blobs."""

    def __init__(self, folder: Path, **environment: str) -> None:
        self._git = cmd.Git(folder)
        self._git.update_environment(**_ENVIRONMENT, **environment)
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, bytes] = {}

    def run(
        self,
        *arguments: str,
        stdin: str = "",
        config: Sequence[tuple[str, str]] = (),
        environment: Mapping[str, str] | None = None,
        seconds: int | None = None,
    ) -> str:
        """Configuration goes through the environment, so that none of it is in a command line or on disk."""
        variables = dict(environment or {})
        number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for key, value in [*_CONFIG.items(), *config]:
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            number += 1
        try:
            running = self._git.execute(
                ["git", *arguments],
                as_process=True,
                istream=subprocess.PIPE,
                env=variables | {"GIT_CONFIG_COUNT": str(number)},
                start_new_session=True,  # no terminal to prompt on, and one group to stop
            )
        except exc.GitCommandNotFound:
            raise SkillsError("git is not installed, or not on PATH. Install it.") from None
        process = running.proc
        assert process
        try:
            output, errors = process.communicate(os.fsencode(stdin), seconds)
        except subprocess.TimeoutExpired:
            raise GitTimeout(f"no answer in {seconds} seconds. Try again, or raise `limits.fetch_seconds`.") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                process.wait()
        if process.returncode:
            lines = os.fsdecode(errors).strip().splitlines() or [f"git {arguments[0]} failed"]
            causes = [line for line in lines if not line.startswith(("hint:", "warning:"))] or lines
            raise GitError(" ".join(re.sub("^(fatal|error): ", "", line) for line in causes[:2]).strip(" ."))
        return os.fsdecode(output)

    def ask(self, *arguments: str) -> str | None:
        """The answer to a question that git may answer with a failure."""
        try:
            return self.run(*arguments).strip()
        except GitError:
            return None

    def commit(self, revision: str) -> str | None:
        found = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        return found if found and found.isalnum() else None

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def nodes(self, commit: str) -> dict[str, Node]:
        nodes = {}
        for row in self.run("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]:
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
                raise self._unreadable(node) from None
        return self._sizes[node.id]

    def read(self, node: Node) -> bytes:
        if node.id in self._blobs:
            return self._blobs[node.id]
        try:
            _, _, size, data = self._git.get_object_data(node.id)
        except (ValueError, OSError):
            raise self._unreadable(node) from None
        if len(data) != size:
            raise self._unreadable(node)
        if size <= _KEPT_BYTES:  # every agent reads each SKILL.md
            self._blobs[node.id] = data
        return data

    def digest(self, node: Node) -> str:
        return node.id

    def _unreadable(self, node: Node) -> GitError:
        self.close()
        return GitError(
            f"git cannot read {node.location} in {self._git.working_dir}: the clone is partial or damaged."
            " Fetch it in full"
        )

    def close(self) -> None:
        self._git.clear_cache()
