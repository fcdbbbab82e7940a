"""Pages become HTML, unless the cache has them from an earlier build."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import msgspec
from markupsafe import Markup

from ..rendering.batch import Batch
from ..rendering.cache import Cache
from ..rendering.version import code_digest
from .contents import Contents
from .environment import Templates
from .page import Body, File, Page
from .urls import Urls, rooted


class Renderer:
    def __init__(self, urls: Urls, overrides: Path | None, cache: Cache, site_url: str, links_stylesheet: bool) -> None:
        self._urls, self._cache = urls, cache
        self._batch, self._contents = Batch(cache), Contents(urls.href)
        self.pages: list[Page] = []
        self.files: dict[str, File] = {}
        self._templates = Templates(overrides)
        self.assets = {name: self._asset(name, data) for name, data in self._templates.assets().items()}
        shared = {"home": urls.own(), "site_url": site_url, "links_stylesheet": links_stylesheet}
        self._templates.share(**shared, href=lambda url: Markup(urls.href(url)), asset=self._asset_href)
        self._seed = repr((code_digest(), self._templates.digest(), self.assets, shared, urls.public(""))).encode()

    def key(self, *parts: object) -> bytes:
        """Of some plain values, and of all else that shapes what is made from them."""
        return hashlib.sha256(self._seed + repr(parts).encode()).digest()

    def is_kept(self, page: Page) -> bool:
        return self._cache.has(page.url.encode(), page.key)

    def start(self, pages: Iterable[Page]) -> None:
        """Begin to render the skill text of these pages on other cores. Without this, the first body begins that of all."""
        texts = (page.text for page in pages if page.text)
        self._batch.start({text.name: text.job for text in texts if text.name not in self._batch})

    def body(self, page: Page) -> Body:
        if kept := self._cache.get(page.url.encode(), page.key):
            return msgspec.msgpack.decode(kept, type=Body)
        body, is_final = self._make(page)
        if is_final:
            self._cache.put(page.url.encode(), page.key, msgspec.msgpack.encode(body))
        return body

    def kept(self, files: Mapping[str, File]) -> dict[str, File]:
        """The same files, made only if the cache does not have them."""
        return {
            url: File(partial(self._cache.remember, url.encode(), file.key, file.read)) if file.key else file
            for url, file in files.items()
        }

    def close(self) -> None:
        self._batch.close()

    def _make(self, page: Page) -> tuple[Body, bool]:
        if not page.text:
            return Body(self.render(page.template, page.url, page=page.data)), True
        if page.text.name not in self._batch:
            self.start(self.pages)
        rendered, is_final = self._batch[page.text.name]
        content = self._contents.of(rendered, page.text.links)
        return Body(self.render(page.template, page.url, page=page.data, content=content), content.headings), is_final

    def render(self, template: str, page_url: str, **values: object) -> str:
        return rooted(self._templates.render(template, **values), page_url)

    def each(self, macro: str, items: Iterable[object], page_url: str) -> list[str]:
        """A macro of parts.html, for each item."""
        call = self._templates.macro(macro)
        return [rooted(str(call(item)), page_url) for item in items]

    def _asset(self, name: str, data: bytes) -> str:
        url, digest = self._urls.own(f"assets/{name}"), hashlib.sha256(data).digest()
        self.files[url] = File(lambda: data)
        return f"{url}?{digest.hex()[:8]}"

    def _asset_href(self, name: str) -> Markup:
        return Markup(self._urls.href(self.assets[name]))
