"""Git's commands in one repository."""

import os
import re
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from ..errors import SkillsError
from ..tree import decode_path
from . import git_process


class GitError(SkillsError):
    """Git failed, in its own words."""


class GitTimeout(Exception):
    pass


class Git:
    def __init__(self, folder: Path, stop: threading.Event | None = None, **environment: str) -> None:
        """Another thread sets `stop` to end whatever is running."""
        self.folder, self.environment, self._stop = folder, environment, stop or threading.Event()
        self._is_shallow: bool | None = None

    def run(
        self,
        *arguments: str,
        stdin: str = "",
        config: git_process.Config = (),
        environment: Mapping[str, str] | None = None,
        seconds: float = float("inf"),
        strict: bool = False,
    ) -> str:
        """With `strict`, an error that git reports and works around is a failure too."""
        variables = {**self.environment, **(environment or {})}
        with TemporaryFile() if stdin else open(os.devnull, "r+b") as lines:  # `communicate` cannot resume a pipe
            lines.write(os.fsencode(stdin))
            lines.seek(0)
            running = git_process.start(arguments, self.folder, variables, config, stdin=lines)
        output, errors = map(decode_path, self._finish(running, time.monotonic() + seconds))
        if not running.returncode and not (strict and "error: " in errors):
            return output
        if re.search("^(?!remote:).*(No space left on device|quota exceeded|Out of diskspace)", errors, re.M):
            raise SkillsError(f"the disk that holds {self.folder} is full. Make room, or set `cache_dir`.")
        raise GitError(_cause(errors) or f"git {arguments[0]} failed")

    def _finish(self, running: git_process.Process, deadline: float) -> tuple[bytes, bytes]:
        try:
            with git_process.unwinding_on_signals():
                while time.monotonic() < deadline and not self._stop.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        return running.communicate(timeout=0.1)
            raise GitTimeout
        finally:
            git_process.stop(running)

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
        if self._is_shallow is None:
            self._is_shallow = self.ask("rev-parse", "--is-shallow-repository") == "true"
        return self._is_shallow

    def how_to_fetch(self) -> str:
        """A sentence on getting the refs and history that this clone may lack, if there is a way."""
        if self.ask("config", "--get", "remote.origin.url") is None:
            return ""
        everything = '--tags origin "+refs/heads/*:refs/remotes/origin/*"'
        if self.is_shallow():
            return f"This clone is shallow: run `git fetch --unshallow {everything}`."
        return f"If it is not fetched yet, run `git fetch {everything}`."


def _cause(errors: str) -> str:
    """Git's words on one line, without its chatter."""
    lines = [line.strip() for line in errors.splitlines() if not re.match(r"hint:|warning:|[\d:.]{15} |\s*$", line)]
    fatal = next((number for number, line in enumerate(lines) if line.startswith("fatal: ")), 0)
    chosen = [*lines[:fatal][-2:], *lines[fatal : fatal + 3]]
    return "; ".join(re.sub("^(fatal|error): ", "", line).rstrip(".") for line in chosen).replace(":;", ":")
