"""A page, before any site generator has seen it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..rendering.parts import Heading


class Body(NamedTuple):
    html: str
    headings: Sequence[Heading] = ()


@dataclass(frozen=True, eq=False)
class Page:
    url: str
    title: str  # plain text
    body: Callable[[], Body]  # made when it is written, so that a large site is never in memory at once
    summary: str | None = None  # plain text for the site's search; none keeps the page out of it
    is_in_nav: bool = False

    @property
    def source(self) -> str:
        """Always an index, so that relative links are the same with and without directory URLs."""
        return self.url + "index.md"
