"""The build's side of a process that renders files."""

import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from ..errors import SkillsError
from .parts import Job


class _Done(NamedTuple):
    offset: int
    size: int
    is_final: bool


class Worker:
    """Results come in a file, and only their sizes through a pipe. So the process never waits for the build to read."""

    def __init__(self, jobs: Mapping[bytes, Callable[[], Job]], keep: Callable[[bytes, bytes], None]) -> None:
        self._keep = keep
        self._coming = deque(jobs)
        self._done: dict[bytes, _Done] = {}
        self._offset = 0
        self._folder = TemporaryDirectory()
        jobs_path, results_path = Path(self._folder.name, "jobs"), Path(self._folder.name, "results")
        with jobs_path.open("wb") as file:
            file.writelines(msgspec.json.encode(job()) + b"\n" for job in jobs.values())
        self._results = results_path.open("w+b", buffering=0)
        # -P: nothing is imported from the working folder, which a pull request can write to.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker_main", str(jobs_path), str(results_path)]
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)

    def wait_for(self, key: bytes) -> tuple[bytes, bool]:
        """The result, and whether it is final."""
        while key not in self._done:
            if not self._receive():
                raise SkillsError("A process that renders skills stopped early. Its error, if it had one, is above.")
        return self._read(self._done[key]), self._done[key].is_final

    def close(self) -> None:
        """What is done by now is kept."""
        with self._process, self._folder, self._results:
            self._process.kill()
            while self._receive():
                pass

    def _receive(self) -> bool:
        line = self._process.stdout.readline() if self._process.stdout else b""
        if not line.endswith(b"\n"):
            return False
        size, state = line.split()
        key = self._coming.popleft()
        done = self._done[key] = _Done(self._offset, int(size), is_final=state == b"final")
        self._offset += done.size
        if done.is_final:
            self._keep(key, self._read(done))
        return True

    def _read(self, done: _Done) -> bytes:
        self._results.seek(done.offset)
        return self._results.read(done.size)
