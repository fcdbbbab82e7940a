"""Renders each distinct file once, on every core, while the build goes on."""

import os
import subprocess
import sys
import zlib
from collections.abc import Hashable, Mapping
from concurrent.futures import Future
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

import msgspec

from ..errors import SkillsError
from .cache import RenderCache, key_for
from .parts import Job, Rendered

_WORTH_A_WORKER = 40  # files
_MOST_WORKERS = 8


class Batch:
    def __init__(self, jobs: Mapping[Hashable, Job], cache: Path) -> None:
        """Jobs are done in the order given, which should be the order in which they are asked for."""
        self._cache = RenderCache(cache)
        lines = {name: msgspec.json.encode(job) + b"\n" for name, job in jobs.items()}
        self._keys = {name: key_for(line) for name, line in lines.items()}
        self._known = self._cache.recall(self._keys.values())
        missing = list({key: lines[name] for name, key in self._keys.items() if key not in self._known}.items())
        self._coming: dict[bytes, Future[bytes]] = {key: Future() for key, _ in missing}
        workers = min(os.cpu_count() or 1, _MOST_WORKERS, -(-len(missing) // _WORTH_A_WORKER))
        for first in range(workers):
            share = dict(missing[first::workers])
            Thread(target=self._collect, args=(_start_worker(share), list(share))).start()

    def __getitem__(self, name: Hashable) -> Rendered:
        key = self._keys[name]
        return msgspec.json.decode(zlib.decompress(self._known.get(key) or self._coming[key].result()), type=Rendered)

    def _collect(self, worker: subprocess.Popen[bytes], keys: list[bytes]) -> None:
        fit_to_keep = {}
        with worker:
            for key in keys:
                line = worker.stdout.readline() if worker.stdout else b""
                if not line.endswith(b"\n"):
                    self._coming[key].set_exception(
                        SkillsError(
                            "A process that renders skills stopped early. Its error, if it had time for one, is above."
                        )
                    )
                    continue
                self._coming[key].set_result(value := zlib.compress(line[1:], 1))
                if line.startswith(b"1"):
                    fit_to_keep[key] = value
        self._cache.keep(fit_to_keep)


def _start_worker(share: dict[bytes, bytes]) -> subprocess.Popen[bytes]:
    with TemporaryFile() as jobs:
        jobs.writelines(share.values())
        jobs.seek(0)
        # -P: nothing is imported from the working folder, which a pull request can write to.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"], stdin=jobs, stdout=subprocess.PIPE
        )
