"""What `mkdocs serve` watches.

MkDocs' watcher loses a folder that a checkout removes, and cannot wait for one that is not there yet. Watching the whole
repository would rebuild on any file. So we poll for what a catalog reads, and tell MkDocs when that changes.
"""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread
from typing import NamedTuple

from mkdocs.livereload import LiveReloadServer
from msgspec.structs import replace
from watchdog.events import FileModifiedEvent

from ..catalog import needed
from ..errors import SkillsError
from ..sources import Sources
from ..sources.urls import is_url

_LOOK_SECONDS = 0.05  # between looks at the files that are known
_LIST_SECONDS = 0.5  # between searches for new files and refs, which cost far more
_REST = 5  # times as long as either took, so that a large repository does not keep a core busy


class _Listing(NamedTuple):
    refs: list[object]
    paths: list[str]


class Watcher:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory()
        self._sources: Callable[[], Sources] | None = None
        self._listed_for: object = None
        self._listing = _Listing([], [])
        self._stats: dict[str, object] = {}
        self._is_paused = True
        self._lock = Lock()
        self._stop = Event()
        self._thread: Thread | None = None
        self.ask_for_build: Callable[[], None] = lambda: None

    def attach(self, server: LiveReloadServer) -> None:
        self.ask_for_build = self._trigger(server)
        self._thread = Thread(target=self._poll, daemon=True)
        self._thread.start()

    def pause(self, sources: Sources) -> None:
        """Call it as a build starts: that build covers every change so far."""
        settings = sources.settings
        local = tuple(source for source in settings.sources if not is_url(source.repo))
        own = partial(Sources, replace(settings, sources=local), sources.home, needed, sources.outputs, is_quiet=True)
        with self._lock:
            self._is_paused = True
            if self._listed_for != settings:
                self._sources = own if local or not settings.sources else None
                self._listed_for, self._listing = settings, self._list()
            self._stats = _stats(self._listing.paths)

    def resume(self) -> None:
        self._is_paused = False

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()
        self._folder.cleanup()

    def _trigger(self, server: LiveReloadServer) -> Callable[[], None]:
        """Reports a change in a folder that MkDocs watches. A real one would wait for MkDocs' own round of polling."""
        before = set(server.observer.emitters)
        server.watch(self._folder.name)
        [emitter] = server.observer.emitters - before
        return partial(emitter.queue_event, FileModifiedEvent(str(Path(self._folder.name, "skills"))))

    def _poll(self) -> None:
        pause, next_listing = _LOOK_SECONDS, 0.0
        while not self._stop.wait(pause):
            with self._lock:
                if self._is_paused:
                    next_listing = time.monotonic() + _LIST_SECONDS
                    continue
                began = time.monotonic()
                stats, listing = _stats(self._listing.paths), self._listing
                pause = max(_LOOK_SECONDS, _REST * (time.monotonic() - began))
                is_edited = stats != self._stats
                if None in stats.values() or (not is_edited and began > next_listing):
                    listing = self._list()
                    next_listing = time.monotonic() + max(_LIST_SECONDS, _REST * (time.monotonic() - began))
                if is_edited or listing != self._listing:
                    self._listing, self._stats, self._is_paused = listing, _stats(listing.paths), True
                    self.ask_for_build()

    def _list(self) -> _Listing:
        listing = _Listing([], [])
        if not self._sources:
            return listing
        try:
            with self._sources() as sources:
                for snapshot in sources.snapshots():
                    listing.refs.append((snapshot.ref, snapshot.commit))
                    for node in chain.from_iterable(needed(snapshot)) if snapshot.folder else ():
                        listing.paths.append(
                            f"{snapshot.folder}/{os.path.relpath(node.location, snapshot.root or '.')}"
                        )
        except SkillsError as error:  # the build will say it
            listing.refs.append(str(error))
        return listing


def _stats(paths: Iterable[str]) -> dict[str, object]:
    stats: dict[str, object] = {}
    for path in paths:
        try:
            facts = os.lstat(path)
            stats[path] = facts.st_mtime_ns, facts.st_size, facts.st_mode
        except OSError:
            stats[path] = None
    return stats
