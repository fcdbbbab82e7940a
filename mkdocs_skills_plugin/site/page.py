"""A page and a file, before any site generator has seen them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from ..rendering.parts import Heading
from .contents import Text


class Body(NamedTuple):
    html: str
    headings: Sequence[Heading] = ()


class BodyMaker(Protocol):
    def key(self, *parts: object) -> bytes: ...
    def body(self, page: "Page") -> Body: ...


@dataclass(frozen=True, eq=False)
class Page:
    """A template and its own data. The template sees nothing else, so equal keys mean equal bodies."""

    url: str
    title: str  # plain text
    template: str
    make_data: Callable[[], object]
    renderer: BodyMaker
    text: Text | None = None  # the skill's file that it shows
    summary: str | None = None  # plain text for the site's search; none keeps the page out of it
    is_in_nav: bool = False

    @property
    def source(self) -> str:
        """Always an index, so that relative links are the same with and without directory URLs."""
        return self.url + "index.md"

    @cached_property
    def data(self) -> object:
        """Plain values, and structs of them. A server may never be asked for the page, so they wait until then."""
        return self.make_data()

    @cached_property
    def key(self) -> bytes:
        return self.renderer.key(self.url, self.template, self.data, self.text)

    def body(self) -> Body:
        """Made when it is written, so that a large site is never in memory at once."""
        return self.renderer.body(self)


@dataclass(frozen=True, slots=True)
class File:
    """Calling it gives its bytes."""

    read: Callable[[], bytes]
    key: bytes | None = None  # for one that is worth caching: at one URL, equal keys mean equal bytes

    def __call__(self) -> bytes:
        return self.read()
