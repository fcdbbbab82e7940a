"""What `mkdocs serve` watches.

MkDocs' watcher loses a folder that a checkout removes, and cannot wait for one that is not there yet. Watching the whole
repository would rebuild on any file. So we poll for what a catalog reads, and touch one file that MkDocs watches.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from msgspec.structs import replace

from ..catalog import needed
from ..errors import SkillsError
from ..sources import Sources
from ..sources.urls import is_url

_SECONDS = 0.5


class Watcher:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory()
        self.trigger_file = Path(self._folder.name, "changed")
        self.trigger_file.touch()
        self._sources: Callable[[], Sources] | None = None
        self._state: object = None
        self._stop = Event()
        self._thread = Thread(target=self._poll, daemon=True)
        self._thread.start()

    def follow(self, sources: Sources) -> None:
        """Call it as a build starts: that build covers every change so far."""
        settings = sources.settings
        local = tuple(source for source in settings.sources if not is_url(source.repo))
        own = partial(Sources, replace(settings, sources=local), sources.home, needed, sources.outputs, is_quiet=True)
        self._sources = own if local or not settings.sources else None
        self._state = self._read()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._folder.cleanup()

    def _poll(self) -> None:
        pause = _SECONDS
        while not self._stop.wait(pause):
            start, before = time.monotonic(), self._state
            state = self._read()
            if state != before and self._state is before:  # unless a build has started meanwhile
                self._state = state
                self.trigger_file.touch()
            pause = max(_SECONDS, 3 * (time.monotonic() - start))  # a large repository must not keep a core busy

    def _read(self) -> object:
        if not (opened := self._sources):
            return None
        state: list[object] = []
        try:
            with opened() as sources:
                for snapshot in sources.snapshots():
                    state += [snapshot.ref, snapshot.commit]
                    for node in chain.from_iterable(needed(snapshot)) if snapshot.folder else ():
                        with suppress(OSError):
                            facts = os.lstat(
                                f"{snapshot.folder}/{os.path.relpath(node.location, snapshot.root or '.')}"
                            )
                            state.append((node.location, facts.st_mtime_ns, facts.st_size, facts.st_mode))
        except SkillsError as error:  # the build will say it
            return str(error)
        return state
