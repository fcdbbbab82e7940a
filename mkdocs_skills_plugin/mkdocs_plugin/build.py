"""The catalog's part in one build, from reading the sources to the last file."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from ..errors import SkillsError
from ..parsing.document import Documents
from ..progress import progress
from ..publication import publish
from ..site.downloads import WELL_KNOWN
from ..site.embeds import embed
from ..site.output import OutputFolder
from ..sources import Sources
from ..text import count
from .files import Download, Scratch, Stub, add
from .messages import SkippedPages, inform, warn

_MANIFEST = ".skills-files"


class Build:
    # MkDocs' own, as they are made.
    files: Files
    nav: Navigation
    env: Any

    def __init__(self, sources: Sources, documents: Documents, config: MkDocsConfig, is_on_request: bool) -> None:
        self.sources, self._documents, self._is_on_request = sources, documents, is_on_request
        self.folder = OutputFolder(Path(config.site_dir), _MANIFEST)
        self.stubs: list[Stub] = []
        self.tops: list[Stub] = []  # those in the nav
        self.downloads: list[Download] = []
        self._progress: Iterator[object] = iter(())
        self._is_finished = False
        self._open = ExitStack()
        self._open.enter_context(sources)
        self._scratch = self._open.enter_context(closing(Scratch()))
        self._skipped = self._open.enter_context(closing(SkippedPages()))
        self._gc_threshold = gc.get_threshold()
        gc.set_threshold(50_000, 1000)  # until it finishes: collecting took a tenth of a large build, and frees little

    def read(self, config: MkDocsConfig) -> None:
        self.site, breaches = publish(
            self.sources, config.use_directory_urls, config.site_url, links_stylesheet=False, documents=self._documents
        )
        self._open.enter_context(closing(self.site))
        if self._is_on_request:
            self.site.renderer.start(self.site.pages)  # an edited file is then ready by the time it is asked for
        else:
            self.site.start()
            self._progress = iter(progress(self.site.pages, "Writing pages", len(self.site.pages)))
        for scan in self.site.catalog.scans:
            inform(f"{scan.label}: {count(scan.kinds['skill'], 'skill')}. {' '.join(scan.notices)}")
        for breach in breaches:
            warn(str(breach))

    def make_stubs(self, config: MkDocsConfig) -> None:
        self.stubs = [Stub(page, config, self._scratch) for page in self.site.pages]
        self.tops = [stub for stub in self.stubs if stub.ours.is_in_nav]

    def add_downloads(self, files: Files, config: MkDocsConfig) -> None:
        self.downloads = [
            Download(url, produce, self.folder, config, self._scratch) for url, produce in self.site.files.items()
        ]
        add(self.downloads, files)
        ours = {file.dest_uri for file in (*self.stubs, *self.downloads)}
        self.folder.claim(ours, others={file.dest_uri for file in files if not file.inclusion.is_excluded()})

    def embed(self, html: str, page: Page) -> str:
        return embed(self.site, html, page.url, lambda problem: warn(f"{page.file.src_uri}: {problem}"))

    def to_write(self, stub: Stub, output: str) -> str:
        """Nothing, if the page is there already."""
        next(self._progress, None)
        if self.folder.holds(stub.dest_uri, output.encode(errors="xmlcharrefreplace")):
            self._skipped.expect(stub.src_uri)
            return ""
        return output

    def finish(self) -> None:
        self._is_finished = True
        list(self._progress)
        gc.set_threshold(*self._gc_threshold)

    def close(self) -> None:
        if (
            not self._is_finished
        ):  # MkDocs never cleans a dot folder, so this index would outlive the files that it lists
            with suppress(SkillsError):
                self.folder.remove([WELL_KNOWN])
        self.finish()
        self._open.close()
