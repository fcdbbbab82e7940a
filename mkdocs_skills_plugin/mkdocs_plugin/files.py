"""The catalog's pages and downloads, as MkDocs' own objects."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents

from .. import site
from ..rendering.html import inert, text
from ..rendering.parts import Heading
from ..text import one_line


class Download(File):
    """Read only when it is written."""

    produce: Callable[[], bytes]

    def copy_file(self, dirty: bool = False) -> None:
        path = Path(self.abs_dest_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.produce())

    @property  # type: ignore[misc]
    def content_bytes(self) -> bytes:
        return self.produce()


def download(config: MkDocsConfig, url: str, produce: Callable[[], bytes]) -> File:
    file = Download.generated(config, url, content=b"", inclusion=InclusionLevel.INCLUDED)  # or a dot folder is dropped
    assert isinstance(file, Download)
    file.produce = produce
    return file


def stub(config: MkDocsConfig, page: site.Page) -> File:
    """Empty, so that no Markdown extension or macro ever sees skill text."""
    file = File.generated(config, page.source, content="", inclusion=InclusionLevel.NOT_IN_NAV)
    if not page.is_in_nav:  # the nav makes the others, with the user's titles
        _Unrendered(None, file, config)
    return file


class _Unrendered(Page):
    """Setting up Markdown for an empty page would be a quarter of a large build."""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = ""


def label(value: str, most: int = 200) -> str:
    """For a title or a table of contents: themes escape neither, and the macros plugin renders titles."""
    return inert(text(one_line(value, most)))


def table_of_contents(headings: Sequence[Heading]) -> TableOfContents:
    levels = sorted({heading.level for heading in headings})[:2]
    items: list[AnchorLink] = []
    for heading in headings:
        if heading.level in levels:
            is_child = bool(items) and heading.level > items[-1].level
            (items[-1].children if is_child else items).append(
                AnchorLink(label(heading.title), heading.id, heading.level)
            )
    return TableOfContents(items)
