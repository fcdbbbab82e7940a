"""Renders each distinct file once, on every core, while the build goes on."""

import hashlib
import math
import os
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack, closing
from typing import NamedTuple

import msgspec

from ..errors import SkillsError
from .cache import Cache
from .parts import Job, Rendered
from .version import code_digest
from .worker import Worker

_WORTH_A_WORKER = 40  # files
_MOST_WORKERS = 8


class Result(NamedTuple):
    rendered: Rendered
    is_final: bool  # false if a highlighter gave up, which it may not do next time


class Batch:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._jobs: dict[Hashable, Callable[[], Job]] = {}
        self._keys: dict[Hashable, bytes] = {}
        self._workers: dict[bytes, Worker] = {}
        self._running = ExitStack()

    def __contains__(self, name: Hashable) -> bool:
        return name in self._jobs

    def start(self, jobs: Mapping[Hashable, Callable[[], Job]]) -> None:
        """Jobs are done in the order given, which should be the order in which they are asked for."""
        self._jobs.update(jobs)
        missing = {}
        for name, job in jobs.items():
            key = self._keys[name] = hashlib.sha256(code_digest() + msgspec.json.encode(job())).digest()
            if key not in self._workers and not self._cache.has(key, key):
                missing[key] = job
        spare_cores = max((os.cpu_count() or 1) - 1, 1)  # the build keeps one busy
        count = min(spare_cores, _MOST_WORKERS, math.ceil(len(missing) / _WORTH_A_WORKER))
        for first in range(count):
            share = dict(list(missing.items())[first::count])
            try:
                worker = self._running.enter_context(closing(Worker(share, self._keep)))
            except OSError as error:  # such as a full disk
                raise SkillsError(f"Rendering cannot start: {error.strerror}. Check the temporary folder.") from None
            self._workers |= dict.fromkeys(share, worker)

    def __getitem__(self, name: Hashable) -> Result:
        key = self._keys[name]
        if key in self._workers:
            data, is_final = self._workers[key].wait_for(key)
            return Result(msgspec.json.decode(data, type=Rendered), is_final)
        if kept := self._cache.get(key, key):
            return Result(msgspec.json.decode(kept, type=Rendered), is_final=True)
        self.start(self._jobs)  # the cache has failed, and now admits to having nothing
        return self[name]

    def close(self) -> None:
        self._running.close()

    def _keep(self, key: bytes, data: bytes) -> None:
        self._cache.put(key, key, data)
