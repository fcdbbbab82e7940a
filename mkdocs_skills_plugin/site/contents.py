"""The text of a skill or of one of its files, as HTML with links that work."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, unquote

from markupsafe import Markup

from ..parsing.markdown import is_external
from ..rendering.html import marked, text
from ..rendering.parts import Heading, Image, Job, Link, Rendered, anchor

_SAFE_SCHEME = re.compile(r"(https?:)?//|mailto:", re.I)


class Target(NamedTuple):
    """Where a link within the repository leads. With neither a URL nor a path, it is broken."""

    url: str = ""  # in the site
    download: str = ""  # the name to save it as, if it has no page
    is_image: bool = False
    hosted: str = ""
    path: str = ""


@dataclass(frozen=True, slots=True)
class Text:
    name: Hashable  # the same for the same content, at any ref
    links: Mapping[str, Target]  # by the address as it is written
    job: Callable[[], Job] = field(repr=False)  # read only if it must be rendered


class Content(NamedTuple):
    html: Markup
    headings: list[Heading]


class Contents:
    def __init__(self, href: Callable[[str], str]) -> None:
        self._href = href

    def of(self, rendered: Rendered, links: Mapping[str, Target]) -> Content:
        html = []
        for part in rendered.parts:
            if isinstance(part, str):
                html.append(part)
            elif isinstance(part, Link):
                html.append(self._opening(part.url, links))
            else:
                html.append(self._image(part, links))
        return Content(Markup("".join(html)), [heading for heading in rendered.headings if heading.title])

    def _opening(self, url: str, links: Mapping[str, Target]) -> str:
        if is_external(url):
            if not _SAFE_SCHEME.match(url):
                return f'<a class="sk-unlinked" title="Not linked: {text(url)}">'
            return f'<a href="{text(quote(url, safe="%/:?#[]@!$&()*+,;="))}" rel="nofollow noopener">'
        path, _, fragment = url.partition("#")
        fragment = re.sub(r"^(L\d+)-L\d+$", r"\1", unquote(fragment).removeprefix("user-content-"))
        fragment = fragment and "#" + text(anchor(fragment))
        target = links.get(url, Target())
        if not path:
            return f'<a href="{fragment or "#"}">'
        if target.download:
            return f'<a href="{self._href(target.url)}" download="{text(target.download)}">'
        if target.url:
            return f'<a href="{self._href(target.url)}{"" if "#" in target.url else fragment}">'
        if target.hosted:
            return f'<a href="{text(target.hosted)}" rel="noopener">'
        if target.path:
            return f'<a class="sk-unlinked" title="In the repository at {text(target.path)}">'
        return f'<a class="sk-broken" title="Broken link: {text(url)}">'

    def _image(self, image: Image, links: Mapping[str, Target]) -> str:
        """Only a bundled picture is shown. Any other would be a request to another site."""
        if (target := links.get(image.url)) and target.is_image:
            picture = f'<img src="{self._href(target.url)}" alt="{text(image.alt)}" loading="lazy">'
            return f'{picture} <span class="sk-tag">{marked(image.alt)}</span>'
        label = f"Image: {marked(image.alt or image.url[:80])}"
        return label if image.is_in_link else f"{self._opening(image.url, links)}{label}</a>"
