"""What the plugin does at each event of a build."""

import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Literal

from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from ..catalog import needed
from ..config import Settings, convert
from ..sources import Sources
from . import nav as navigation
from . import pages
from .build import Build
from .files import Stub, add
from .messages import abort_if_disk_is_full, plain_errors
from .watch import Watcher

# Other plugins keep to priorities from 100 to -100.
first, last = event_priority(200), event_priority(-200)


class SkillsPlugin(BasePlugin[LegacyConfig]):
    _settings: Settings
    _build: Build

    def __init__(self) -> None:
        self._is_building = False
        # A plugin for translations starts a build inside ours for each further language. They share one catalog.
        self._is_translating = False
        self._fetched: object = None
        self._watcher: Watcher | None = None
        self._until_next_build = ExitStack()
        self._until_shutdown = ExitStack()

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """They are checked in `on_config`, by the code that the commands use too."""
        self.config = options  # type: ignore[assignment]
        return [], []

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        """Defining this keeps the plugin alive between the builds of `serve`, so that it fetches only once."""
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may
                signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that no git is left running
                self._until_shutdown.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        self._watcher = self._until_shutdown.enter_context(closing(Watcher())) if command == "serve" else None

    def on_config(self, config: MkDocsConfig) -> None:
        self._is_translating = self._is_building
        with plain_errors():
            self._settings = convert(self.config, Settings, "The skills plugin")

    @last
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        if self._is_translating:
            return
        self._until_next_build.close()
        settings, home = self._settings, Path(config.config_file_path or "mkdocs.yml").resolve().parent
        outputs = [Path(config.site_dir).resolve()]
        sources = Sources(settings, home, needed, outputs, refresh=self._fetched != settings.sources)
        self._build = self._until_next_build.enter_context(closing(Build(sources, config)))
        self._is_building = True

    @first  # for plugins that look up the pages that their options name, such as the target of a redirect
    @plain_errors()
    def _show_top_pages(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if not self._is_translating:
            if self._watcher:
                self._watcher.follow(self._build.sources)
            self._build.read(config)
            self._fetched = self._settings.sources
        self._build.make_stubs(config)
        add(self._build.tops, files)

    @event_priority(-90)  # from the last plugins, which sort all files by language or folder as if they were the user's
    def _hide_top_pages(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for top in self._build.tops:
            if top is files.src_uris.get(top.src_uri):
                files.remove(top)

    @last  # so that any collision is seen
    @plain_errors()
    def _add_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        add(self._build.stubs, files)
        if config.nav:
            config.nav = navigation.extend_configured(config.nav, [top.ours for top in self._build.tops])
        if not self._is_translating:
            self._build.add_downloads(files, config)

    on_files = CombinedEvent(_show_top_pages, _hide_top_pages, _add_files)

    @first
    def _offer_to_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        if not config.nav:
            navigation.offer(nav, self._build.tops)

    @event_priority(50)  # after plugins that build the nav from the files, and before those that go by its titles
    def _name_in_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        navigation.name(self._build.tops)

    @last
    def _settle_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        navigation.settle(nav, self._build.tops, (stub for stub in self._build.stubs if not stub.ours.is_in_nav))

    on_nav = CombinedEvent(_offer_to_nav, _name_in_nav, _settle_nav)

    @first
    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        if isinstance(page.file, Stub):
            pages.introduce(page, page.file.ours)

    @first  # before plugins that copy a page's content
    def _open_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        if isinstance(page.file, Stub):
            pages.keep_out_of_feeds(page)
            return html
        return self._build.embed(html, page)

    @last
    def _settle_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return pages.settle(page, page.file.ours) if isinstance(page.file, Stub) else html

    on_page_content = CombinedEvent(_open_content, _settle_content)

    @last
    def on_env(self, env: object, /, *, config: MkDocsConfig, files: Files) -> None:
        if self._is_translating:
            for stub in self._build.stubs:
                stub.inclusion = InclusionLevel.EXCLUDED
        else:
            self._build.start_writing()

    @last  # after search has read the summary
    def on_page_context(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        if isinstance(page.file, Stub):
            with plain_errors():
                pages.fill(page, page.file.ours, context)

    @first
    def _embed_in_copies(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        """A plugin may render the Markdown of other pages again, as a blog does for its excerpts."""
        return output if isinstance(page.file, Stub) else self._build.embed(output, page)

    @event_priority(-1000)  # after any plugin at all, as it may empty the page
    def _write_if_changed(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        if not isinstance(page.file, Stub):
            return output
        pages.empty(page, page.file.ours)
        return self._build.to_write(page.file, output)

    on_post_page = CombinedEvent(_embed_in_copies, _write_if_changed)

    @last
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._is_translating:
            self._is_translating = False
            return
        self._is_building = False
        self._build.finish()
        self._until_next_build.close()

    def on_build_error(self, *, error: Exception) -> None:
        self._is_building = False
        self._until_next_build.close()
        abort_if_disk_is_full(error)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        if self._watcher:
            server.watch(str(self._watcher.trigger_file.parent))
        if self._settings.templates:
            server.watch(str(self._build.sources.home / self._settings.templates))

    def on_shutdown(self) -> None:
        self._is_building = False
        self._until_next_build.close()
        self._until_shutdown.close()
