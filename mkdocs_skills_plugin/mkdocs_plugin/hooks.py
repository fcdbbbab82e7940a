"""What the plugin does at each event of a build."""

import gc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from .. import site
from ..catalog import needed
from ..config import Settings, convert
from ..errors import SkillsError
from ..progress import progress
from ..publication import publish
from ..site.embeds import embed
from ..sources import Sources
from ..text import count, log_line
from . import nav as navigation
from .files import download, label, stub, table_of_contents
from .watch import Watcher

T = TypeVar("T")
log = get_plugin_logger("skills")


class SkillsPlugin(BasePlugin[LegacyConfig]):
    def __init__(self) -> None:
        self._settings = Settings()
        self._sources: Sources | None = None
        self._site: site.Site | None = None
        self._pages: dict[str, site.Page] = {}
        self._written: Iterator[str] = iter(())  # drives the progress bar
        self._gc_threshold = gc.get_threshold()
        self._fetched: object = None
        self._watcher: Watcher | None = None

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """They are checked in `on_config`, by the code that the commands use too."""
        self.config = options  # type: ignore[assignment]
        return [], []

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        """Defining this keeps the plugin alive between the builds of `serve`, so that it fetches only once."""
        self._watcher = Watcher() if command == "serve" else None

    def on_config(self, config: MkDocsConfig) -> None:
        self._settings = _plainly(lambda: convert(self.config, Settings, "The skills plugin"))
        self._site, self._pages = None, {}

    @event_priority(-50)  # after other plugins have added files, so that a collision is seen
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        settings = self._settings
        gc.set_threshold(50_000)  # until the build ends: collecting took a tenth of a large one, and frees little
        home = Path(config.config_file_path or "mkdocs.yml").resolve().parent
        outputs = [Path(config.site_dir).resolve()]
        self._sources = sources = Sources(settings, home, needed, outputs, refresh=self._fetched != settings.sources)
        if self._watcher:
            self._watcher.follow(sources)
        self._site, breaches = _plainly(lambda: publish(sources, config.use_directory_urls, config.site_url))
        self._fetched = settings.sources
        self._pages = {page.source: page for page in self._site.pages}
        taken = {file.dest_uri: file.src_uri for file in files if not file.inclusion.is_excluded()}
        made = [stub(config, page) for page in self._site.pages]
        made += (download(config, url, produce) for url, produce in self._site.files.items())
        for file in made:
            if file.dest_uri in taken:
                raise PluginError(
                    f"The catalog would replace your {taken[file.dest_uri]}. Move that, remove it if it is an export, or set `path`."
                )
            files.append(file)
        if config.nav:
            config.nav = navigation.extend_configured(config.nav, self._top_pages())
        for scan in self._site.catalog.scans:
            log.info(log_line(f"{scan.label}: {count(scan.kinds['skill'], 'skill')}. {' '.join(scan.notices)}"))
        for breach in breaches:
            log.warning(log_line(str(breach)))
        self._written = iter(progress(self._pages, "Writing pages", len(self._pages)))

    @event_priority(-50)  # after plugins that build the nav
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        if self._site:
            if not any(page.file.src_uri in self._pages for page in nav.pages):
                navigation.extend_automatic(nav, self._top_pages(), files)
            navigation.adopt(self._site.pages, files)

    @event_priority(-100)  # last, so that no other plugin works on skill text
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        if not self._site:
            return html
        if not (ours := self._pages.get(page.file.src_uri)):
            return embed(
                self._site, html, page.url, lambda problem: log.warning(log_line(f"{page.file.src_uri}: {problem}"))
            )
        title = label(ours.title)
        # What other plugins say of the stub, such as its date in git, is not true of the skill.
        page.meta = {key: value for key, value in page.meta.items() if not key.startswith("git_")}
        page.meta.update(title=title, hide=["toc"], search={"exclude": ours.summary is None})
        page.edit_url = None
        page.present_anchor_ids = None  # not known until the body is made
        # This is what search indexes. Whole bodies would make its index ten times larger.
        return f"<h1>{title}</h1><p>{label(ours.summary or '', 2000)}</p>"

    @event_priority(-100)  # after search has read the summary
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        if ours := self._pages.get(page.file.src_uri):
            page.content, headings = _plainly(ours.body)
            page.toc = table_of_contents(headings)
            next(self._written, None)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        if page.file.src_uri in self._pages:
            page.content, page.toc = "", table_of_contents(())  # MkDocs keeps every page to the end

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self._finish()

    def on_build_error(self, *, error: Exception) -> None:
        self._finish()

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        if self._watcher:
            server.watch(str(self._watcher.trigger_file.parent))
        if self._sources and self._settings.templates:
            server.watch(str(self._sources.home / self._settings.templates))

    def on_shutdown(self) -> None:
        if self._watcher:
            self._watcher.close()

    def _top_pages(self) -> list[site.Page]:
        return [page for page in self._pages.values() if page.is_in_nav]

    def _finish(self) -> None:
        if self._sources:
            self._sources.close()
        list(self._written)
        gc.set_threshold(*self._gc_threshold)


def _plainly(work: Callable[[], T]) -> T:
    """MkDocs prints its own kind of error without a traceback."""
    try:
        return work()
    except SkillsError as error:
        raise PluginError(log_line(str(error))) from None
