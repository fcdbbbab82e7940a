"""Pages become HTML."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from .contents import Contents
from .environment import Templates
from .page import Body, File, Page
from .urls import Urls, rooted

_PACKAGE = Path(__file__).parent.parent


class Renderer:
    def __init__(self, urls: Urls, overrides: Path | None, cache: Path, site_url: str, links_stylesheet: bool) -> None:
        self._urls, self._contents = urls, Contents(cache, urls.href)
        self.pages: list[Page] = []
        self.files: dict[str, File] = {}
        self._templates = Templates(overrides)
        self.assets = {name: self._asset(name, data) for name, data in self._templates.assets().items()}
        shared = {"home": urls.own(), "site_url": site_url, "links_stylesheet": links_stylesheet}
        self._templates.share(**shared, href=lambda url: Markup(urls.href(url)), asset=self._asset_href)
        self._seed = repr((_code(), self._templates.digest(), self.assets, shared, urls.public(""))).encode()

    def key(self, *parts: object) -> bytes:
        """Of some plain values, and of all else that shapes what is made from them."""
        return hashlib.sha256(self._seed + repr(parts).encode()).digest()

    def start(self, pages: Iterable[Page]) -> None:
        """Begin to render the skill text of these pages. Without this, the first body begins that of all."""
        self._contents.start(page.text for page in pages if page.text)

    def body(self, page: Page) -> Body:
        if not page.text:
            return Body(self.render(page.template, page.url, page=page.data))
        if not self._contents.is_started(page.text):
            self.start(self.pages)
        content = self._contents.of(page.text)
        return Body(self.render(page.template, page.url, page=page.data, content=content), content.headings)

    def render(self, template: str, page_url: str, **values: object) -> str:
        return rooted(self._templates.render(template, **values), page_url)

    def each(self, macro: str, items: Iterable[object], page_url: str) -> list[str]:
        """A macro of parts.html, for each item."""
        call = self._templates.macro(macro)
        return [rooted(str(call(item)), page_url) for item in items]

    def _asset(self, name: str, data: bytes) -> str:
        url, digest = self._urls.own(f"assets/{name}"), hashlib.sha256(data).digest()
        self.files[url] = File(lambda: data, digest)
        return f"{url}?{digest.hex()[:8]}"

    def _asset_href(self, name: str) -> Markup:
        return Markup(self._urls.href(self.assets[name]))


@cache
def _code() -> str:
    """So that no version takes for its own what another made."""
    sources = b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    libraries = [version(name) for name in ("jinja2", "pygments", "pyromark", "regex")]
    return hashlib.sha256(sources + repr(libraries).encode()).hexdigest()
