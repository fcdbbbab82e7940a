"""What the plugin does at each event of a build."""

from collections.abc import Callable
from typing import Any, Literal

from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from ..config import Settings, convert
from ..site.environment import keep_compiled
from . import nav as navigation
from . import pages
from .build import Build
from .files import Stub, add, leave_out
from .messages import abort_if_disk_is_full, plain_errors
from .session import Session

# Other plugins keep to priorities from 100 to -100.
first, last = event_priority(200), event_priority(-200)


class SkillsPlugin(BasePlugin[LegacyConfig]):
    _settings: Settings
    _own_nav: list[Any] | None  # as the user wrote it: a plugin may take it out of the config, to use it later

    def __init__(self) -> None:
        self._session = Session()
        # A plugin for translations starts a build inside ours for each further language. They share one catalog.
        self._is_translating = False

    @property
    def _build(self) -> Build:
        return self._session.build

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """They are checked in `on_config`, by the code that the commands use too."""
        self.config = options  # type: ignore[assignment]
        return [], []

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        """Defining this keeps the plugin alive between the builds of `serve`, so that it fetches only once."""
        self._session.start_up(is_serving=command == "serve")

    @first
    @plain_errors()
    def on_config(self, config: MkDocsConfig) -> None:
        self._is_translating = self._session.is_building
        if self._is_translating and self._session.on_request:
            self._session.on_request.make_all()  # while the config is still that of their language
        self._settings, self._own_nav = convert(self.config, Settings, "The skills plugin"), config.nav

    @last
    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        if not self._is_translating:
            self._session.start_build(self._settings, config)

    @first  # for plugins that look up the pages that their options name, such as the target of a redirect
    @plain_errors()
    def _show_top_pages(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if not self._is_translating:
            self._build.read(config)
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
        if nav := config.nav or self._own_nav:
            nav[:] = navigation.extend_configured(nav, [top.ours for top in self._build.tops])
        if self._build.site.stylesheet not in config.extra_css:
            config.extra_css.insert(0, self._build.site.stylesheet)  # before the user's, which may restyle it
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
        self._build.nav = nav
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
    def on_env(self, env: Any, /, *, config: MkDocsConfig, files: Files) -> None:
        self._build.env, self._build.files = env, files
        if self._session.compiled:
            keep_compiled(env, self._session.compiled)
        if self._session.on_request:
            leave_out(self._build.downloads)

    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> None:
        """The sitemap is MkDocs' last use of the list of pages before it writes them."""
        if template_name == "sitemap.xml" and (self._is_translating or self._session.on_request):
            leave_out(self._build.stubs)

    @last  # after search has read the summary
    @plain_errors()
    def on_page_context(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        if isinstance(page.file, Stub) and page.file.inclusion.is_included():
            pages.fill(page, page.file.ours, context)

    @first
    def _embed_in_copies(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        """A plugin may render the Markdown of other pages again, as a blog does for its excerpts."""
        return output if isinstance(page.file, Stub) else self._build.embed(output, page)

    @event_priority(-1000)  # after any plugin at all, as it may empty the page
    def _write_if_changed(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        if not isinstance(page.file, Stub):
            return output
        pages.empty(page)
        return self._build.to_write(page.file, output)

    on_post_page = CombinedEvent(_embed_in_copies, _write_if_changed)

    @first  # before search writes its index
    @plain_errors()
    def _hand_over(self, *, config: MkDocsConfig) -> None:
        if self._session.on_request and not self._is_translating:
            self._session.on_request.take_over(self._build, config)

    @last
    def _finish(self, *, config: MkDocsConfig) -> None:
        if not self._is_translating:
            self._session.finish_build()
        self._is_translating = False

    on_post_build = CombinedEvent(_hand_over, _finish)

    def on_build_error(self, *, error: Exception) -> None:
        self._session.abandon_build()
        abort_if_disk_is_full(error)
        if isinstance(error, FileNotFoundError) and self._session.on_request:
            self._session.rebuild_in_full()
            raise Abort("A plugin may need the whole site on disk. Building again, and from now on in full.") from None

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        self._session.attach(server)

    def on_shutdown(self) -> None:
        self._session.shut_down()
