"""What a catalog page holds as it goes through a build.

Other plugins first see only its title and summary, as HTML. That is what they copy, and what search indexes: whole
bodies would make its index ten times larger. The body arrives just before the theme's template is rendered.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents

from .. import site
from ..rendering.html import inert, text
from ..rendering.parts import Heading
from ..text import one_line


def introduce(page: Page, ours: site.Page) -> None:
    """Before other plugins read the page."""

    def render(*_: object) -> None:
        """In place of MkDocs' own: setting up Markdown for an empty page would be a quarter of a large build."""
        page.content, page.toc = _summary(ours), _table_of_contents(())

    page.render = render  # type: ignore[method-assign, assignment]
    page.meta["title"] = _label(ours.title)


def keep_out_of_feeds(page: Page) -> None:
    """A feed would date every page of the catalog by the build, and so hold nothing else."""
    page.meta["draft"] = True


def settle(page: Page, ours: site.Page) -> str:
    """After other plugins have read the page. What they say of the stub, such as its date, is not true of the skill."""
    page.meta = {key: value for key, value in page.meta.items() if key != "draft" and not key.startswith("git_")}
    page.meta.update(title=_label(ours.title), hide=["toc"], search={"exclude": ours.summary is None})
    page.edit_url = None
    return _summary(ours)


def fill(page: Page, ours: site.Page, context: dict[str, Any]) -> None:
    """Just before the theme's template is rendered."""
    context["git_info"] = None  # the stub's authors
    page.content, headings = ours.body()
    page.toc = _table_of_contents(headings)


def empty(page: Page) -> None:
    """MkDocs keeps every page to the end, and a large site must not be in memory at once."""
    page.content, page.toc = "", _table_of_contents(())


def _summary(ours: site.Page) -> str:
    return f"<h1>{_label(ours.title)}</h1><p>{_label(ours.summary or '', 2000)}</p>"


@lru_cache(maxsize=16)  # each is asked for several times in a row
def _label(value: str, most: int = 200) -> str:
    """For a title or a table of contents: themes escape neither, and the macros plugin renders titles."""
    return inert(text(one_line(value, most)))


def _table_of_contents(headings: Sequence[Heading]) -> TableOfContents:
    levels = sorted({heading.level for heading in headings})[:2]
    items: list[AnchorLink] = []
    for heading in headings:
        if heading.level in levels:
            is_child = bool(items) and heading.level > items[-1].level
            (items[-1].children if is_child else items).append(
                AnchorLink(_label(heading.title), heading.id, heading.level)
            )
    return TableOfContents(items)
