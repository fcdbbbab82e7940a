"""Under `mkdocs serve`, a rebuild leaves the catalog's pages and files unmade until a browser asks for them.

So an edit to one skill costs one page, and that page goes through the theme and every plugin as it would in a build.
"""

import posixpath
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from mkdocs.commands.build import _build_page, get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import InclusionLevel

from .build import Build
from .messages import warn

_TRIES = 3  # a new build may clean away what was just made


class OnRequest:
    def __init__(self, server: LiveReloadServer) -> None:
        self._unmade: dict[str, Callable[[], None]] = {}  # by their paths in the site
        self._lock = Lock()
        self._mount_path = server.mount_path
        self._serve: Any = server.get_app()
        server.set_app(self._answer)

    def take_over(self, build: Build, config: MkDocsConfig) -> None:
        """The pages and files that MkDocs was told to leave out. Plugins such as search must still hear of each page."""
        nav, sources = build.nav, [*build.files.documentation_pages(inclusion=InclusionLevel.is_in_serve), *build.stubs]
        for stub in build.stubs:
            assert stub.page
            context = get_context(nav, sources, config, stub.page)
            config.plugins.on_page_context(context, page=stub.page, config=config, nav=nav)
            stub.inclusion = InclusionLevel.NOT_IN_NAV
            self._unmade[stub.dest_uri] = partial(_build_page, stub.page, config, sources, nav, build.env)
        self._unmade |= {file.dest_uri: file.copy_file for file in build.downloads}
        build.folder.remove(self._unmade)  # what MkDocs has not cleaned away would be stale
        for top in build.tops:  # a plugin may write a file beside a page that it has seen
            Path(top.abs_dest_path).parent.mkdir(parents=True, exist_ok=True)

    def make_all(self) -> None:
        for path in list(self._unmade):
            self._make(path)

    def forget(self) -> None:
        with self._lock:
            self._unmade.clear()

    def _answer(self, environ: dict[str, Any], start_response: Callable[..., object]) -> Iterable[bytes]:
        """MkDocs answers first, as it knows to wait for a build that is under way."""
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="replace").removeprefix(self._mount_path)
        heads: list[tuple[str, object]] = []
        for _ in range(_TRIES):
            body: Iterable[bytes] = self._serve(environ, lambda *head: heads.append(head))
            if not heads[-1][0].startswith("404"):
                break
            self._make(path if path in self._unmade else posixpath.join(path, "index.html"))
        start_response(*heads[-1])
        return body

    def _make(self, path: str) -> None:
        with self._lock:
            try:
                if make := self._unmade.get(path):
                    make()
            except PluginError as error:
                del self._unmade[path]
                warn(str(error))
