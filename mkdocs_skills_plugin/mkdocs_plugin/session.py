"""What lasts from one build to the next, and the start and end of each."""

import atexit
import gc
import signal
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer

from ..catalog import needed
from ..config import Settings
from ..limits import Limits
from ..parsing.document import Documents
from ..sources import Sources
from .build import Build
from .on_request import OnRequest
from .watch import Watcher


class Session:
    build: Build  # the latest

    def __init__(self) -> None:
        self.is_building = False
        self.on_request: OnRequest | None = None
        self._watcher: Watcher | None = None
        self.compiled: str | None = None  # under `serve`, a folder for the theme's templates
        self._fetched: object = None
        self._parsed: dict[Limits, Documents] = {}
        self._until_next_build = ExitStack()
        self._until_shutdown = ExitStack()

    def start_up(self, is_serving: bool) -> None:
        atexit.register(gc.freeze)  # or Python ends by freeing the catalog piece by piece
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may
                signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that no git is left running
                self._until_shutdown.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        self._watcher = self._until_shutdown.enter_context(closing(Watcher())) if is_serving else None
        self.compiled = self._until_shutdown.enter_context(TemporaryDirectory()) if is_serving else None

    def attach(self, server: LiveReloadServer) -> None:
        """MkDocs has built the site once, and starts to serve it."""
        self.on_request = OnRequest(server)
        if self._watcher:
            self._watcher.attach(server)
        if templates := self.build.sources.settings.templates:
            server.watch(str(self.build.sources.home / templates))

    def start_build(self, settings: Settings, config: MkDocsConfig) -> None:
        self._close_build()
        home, outputs = (
            Path(config.config_file_path or "mkdocs.yml").resolve().parent,
            [Path(config.site_dir).resolve()],
        )
        sources = Sources(settings, home, needed, outputs, refresh=self._fetched != settings.sources)
        documents = self._parsed.setdefault(settings.limits, Documents())
        build = Build(sources, documents, config, is_on_request=bool(self.on_request))
        self.build = self._until_next_build.enter_context(closing(build))
        self.is_building = True
        if self._watcher:
            self._watcher.pause(sources)

    def finish_build(self) -> None:
        self.build.finish()
        self._fetched = self.build.sources.settings.sources
        if not self.on_request:
            self._close_build()
        self._rest()

    def abandon_build(self) -> None:
        self._close_build()
        self._rest()

    def rebuild_in_full(self) -> None:
        self.on_request = None
        if self._watcher:
            self._watcher.ask_for_build()

    def shut_down(self) -> None:
        self.abandon_build()
        self._until_shutdown.close()
        self.on_request, self._parsed = None, {}

    def _rest(self) -> None:
        self.is_building = False
        if self._watcher:
            self._watcher.resume()

    def _close_build(self) -> None:
        if self.on_request:
            self.on_request.forget()
        self._until_next_build.close()
