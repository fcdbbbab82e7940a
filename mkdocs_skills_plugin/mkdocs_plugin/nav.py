"""The catalog's few top pages go in the nav. The thousands of others stay out: each page repeats the whole nav."""

from collections.abc import Sequence
from typing import Any

from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

from .. import site

TITLE = "Skills"


def extend_configured(nav: list[Any], pages: Sequence[site.Page]) -> list[Any]:
    """`- Skills: skills/` becomes the top pages. A nav that names none of them gets them at its end."""
    entries, sources, folder = (
        [{page.title: page.source} for page in pages],
        {page.source for page in pages},
        pages[0].url,
    )
    named = False

    def expanded(item: Any) -> Any:
        nonlocal named
        if isinstance(item, dict):
            return {title: expanded(value) for title, value in item.items()}
        if isinstance(item, list):
            return [expanded({TITLE: one} if is_folder(one) else one) for one in item]
        named |= is_folder(item) or item in sources
        return entries if is_folder(item) else item

    def is_folder(item: Any) -> bool:
        return isinstance(item, str) and item.removeprefix("./").rstrip("/") == (folder.rstrip("/") or ".")

    extended = list(expanded(nav))
    return extended if named else [*extended, {TITLE: entries}]


def extend_automatic(nav: Navigation, pages: Sequence[site.Page], files: Files) -> None:
    """For a site without a `nav`: creating one would drop the user's pages."""
    section = next((item for item in nav.items if isinstance(item, Section) and item.title == TITLE), None)
    if not section:
        nav.items.append(section := Section(TITLE, []))
    tops = [_page(files, page) for page in pages]
    section.children[:0] = tops
    for top in tops:
        top.parent = section
    nav.pages += tops


def adopt(pages: Sequence[site.Page], files: Files) -> None:
    """A parent keeps the catalog's section open, and its tab lit, on pages that are not in the nav."""
    parent = _page(files, pages[0]).parent
    for page in pages:
        if not page.is_in_nav:
            _page(files, page).parent = parent


def _page(files: Files, page: site.Page) -> Page:
    made = files.src_uris[page.source].page
    assert made
    return made
