"""The catalog's few top pages go in the nav. The thousands of others stay out: each page repeats the whole nav.

Without a `nav` in mkdocs.yml, other plugins may arrange it, and they think in folders. So the top pages are offered to
them in that shape, each in a section of its own, and are taken out of those sections afterwards.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

from mkdocs.structure import StructureItem
from mkdocs.structure.files import InclusionLevel
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page
from mkdocs.utils import dirname_to_title

from .. import site
from .files import Stub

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


def offer(nav: Navigation, tops: Sequence[Stub]) -> None:
    """Before plugins that build the nav, from this one or from the files."""
    for top in tops:
        top.inclusion = InclusionLevel.INCLUDED
    _add(nav, tops)


def name(tops: Sequence[Stub]) -> None:
    """Unless the user has named them."""
    for top in tops:
        if top.page and not top.page.title:
            top.page.title = top.ours.title


def settle(nav: Navigation, tops: Sequence[Stub], others: Iterable[Stub]) -> None:
    """After plugins that build the nav."""
    pages = [_page(top) for top in tops]
    if not any(isinstance(item, Page) and item.file in tops for item in _walk(nav.items)):
        _add(nav, tops)
    _take_out_of_folders(nav, pages)
    for stub in others:  # a parent keeps the catalog's section open, and its tab lit
        _page(stub).parent = pages[0].parent


def _add(nav: Navigation, tops: Sequence[Stub]) -> None:
    section = next((item for item in nav.items if isinstance(item, Section) and item.title == TITLE), None)
    if not section:
        nav.items.append(section := Section(TITLE, []))
    first, *rest = pages = [_page(top) for top in tops]
    section.children[:0] = [first, *(Section(_folder_title(page), [page]) for page in rest)]
    for child in section.children:
        child.parent = section
    nav.pages = [page for page in nav.pages if page.file not in tops] + pages


def _take_out_of_folders(nav: Navigation, pages: Sequence[Page]) -> None:
    first, *rest = pages
    siblings = first.parent.children if first.parent else nav.items
    folders = {
        page.file: item
        for page in rest
        for item in siblings
        if isinstance(item, Section) and item.title == _folder_title(page) and item.children == [page]
    }
    if not folders or first not in siblings:
        return
    loose = [page for page in rest if page.file in folders]
    siblings[:] = [item for item in siblings if item not in folders.values()]
    after = siblings.index(first) + 1
    siblings[after:after] = loose
    for page in loose:
        page.parent = first.parent
    _reorder(nav, first, loose)


def _reorder(nav: Navigation, first: Page, following: Sequence[Page]) -> None:
    """The links to the previous and next page follow the nav."""
    nav.pages = [page for page in nav.pages if page not in following]
    after = nav.pages.index(first) + 1
    nav.pages[after:after] = following
    for page in following:
        _link(page.previous_page, page.next_page)
    for previous, next_page in pairwise([first, *following, first.next_page]):
        _link(previous, next_page)


def _link(previous: Page | None, next_page: Page | None) -> None:
    if previous:
        previous.next_page = next_page
    if next_page:
        next_page.previous_page = previous


def _walk(items: Iterable[StructureItem]) -> Iterator[StructureItem]:
    for item in items:
        yield item
        yield from _walk(getattr(item, "children", None) or ())


def _folder_title(page: Page) -> str:
    return dirname_to_title(PurePosixPath(page.file.src_uri).parent.name)


def _page(stub: Stub) -> Page:
    assert stub.page  # MkDocs makes one for every file as it builds the nav
    return stub.page
