"""The text of skills and of their files as HTML, with links that work."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote

from markupsafe import Markup

from ..catalog import Catalog, Scan
from ..progress import progress
from ..skills.bundle import BundledFile, is_external, link_target
from ..skills.document import Document
from ..skills.skill import Skill
from ..text import decode, is_binary
from ..tree import join
from .downloads import IMAGES, Downloads
from .highlight import Code, Highlighter
from .html import marked, text
from .markdown import Heading, Image, Link, Rendered, anchor, render
from .urls import Urls

_SAFE_SCHEME = re.compile(r"(https?:)?//|mailto:", re.I)


class Content(NamedTuple):
    html: Markup
    headings: list[Heading]


class Contents:
    def __init__(self, catalog: Catalog, urls: Urls, downloads: Downloads, publish_files: bool, cache: Path) -> None:
        self._urls, self._downloads, self._publish_files = urls, downloads, publish_files
        self._rendered: dict[tuple[str, str], Rendered] = {}
        skills = [(scan, skill) for scan in catalog.scans for skill in scan.skills.values()]
        for scan, skill in progress(skills, "Rendering skills", len(skills)):
            for file in (None, *self.with_pages(scan, skill)):
                self._render(scan, skill, file)
        blocks = (part for rendered in self._rendered.values() for part in rendered.parts if isinstance(part, Code))
        self._highlighter = Highlighter(blocks, cache)

    def with_pages(self, scan: Scan, skill: Skill) -> Iterator[BundledFile]:
        """The bundled files that can be read in the site."""
        return (file for file in skill.files if self.has_page(scan, file))

    def has_page(self, scan: Scan, file: BundledFile) -> bool:
        tree = scan.mount.tree
        is_image = file.name.lower().endswith(IMAGES)
        return (
            self._publish_files
            and not is_image
            and file.size <= tree.limits.page_size
            and not is_binary(file.name, tree.read(file.path))
        )

    def of(self, scan: Scan, skill: Skill, file: BundledFile | None = None) -> Content:
        rendered, html = self._render(scan, skill, file), []
        for part in rendered.parts:
            if isinstance(part, str):
                html.append(part)
            elif isinstance(part, Code):
                html.append(self._highlighter.html(part))
            elif isinstance(part, Link):
                html.append(self._opening(scan, skill, file, part.url))
            else:
                html.append(self._image(scan, skill, file, part))
        return Content(Markup("".join(html)), [heading for heading in rendered.headings if heading.title])

    def _render(self, scan: Scan, skill: Skill, file: BundledFile | None) -> Rendered:
        tree = scan.mount.tree
        if file and file.name not in skill.references:
            name = PurePosixPath(file.name.lower())
            key = tree.digest(file.path), name.suffix[1:] or name.name
            if key not in self._rendered:
                self._rendered[key] = Rendered([Code(key[1], decode(tree.read(file.path)))])
            return self._rendered[key]
        document: Document = skill.references[file.name] if file else skill.document
        key = document.digest, ""
        if key not in self._rendered:
            is_shown = bool(document.digest) and tree.size((file or skill).path) <= tree.limits.page_size
            self._rendered[key] = render(document.body if is_shown else "")
        rendered = self._rendered[key]
        if file and document.body_start:  # only a skill's own front matter has a place elsewhere on its page
            return Rendered([Code("", document.text[: document.body_start]), *rendered.parts], rendered.headings)
        return rendered

    def _target(self, scan: Scan, skill: Skill, file: BundledFile | None, url: str) -> str | None:
        return link_target(scan.mount.tree, url, skill.link_folders(file.name if file else ""))

    def _opening(self, scan: Scan, skill: Skill, file: BundledFile | None, url: str) -> str:
        if is_external(url):
            if not _SAFE_SCHEME.match(url):
                return f'<a class="sk-unlinked" title="Not linked: {text(url)}">'
            return f'<a href="{text(quote(url, safe="%/:?#[]@!$&()*+,;="))}" rel="nofollow noopener">'
        path, _, fragment = url.partition("#")
        fragment = fragment and "#" + text(anchor(unquote(fragment).removeprefix("user-content-")))
        if not path:
            return f'<a href="{fragment or "#"}">'
        if (real := self._target(scan, skill, file, url)) is None:
            return f'<a class="sk-broken" title="Broken link: {text(url)}">'
        if other := scan.skills.get(real) or scan.skills.get(join(real, "SKILL.md")):
            return f'<a href="{self._urls.href(self._urls.skill(scan, other))}{fragment}">'
        if self._publish_files and (bundled := next((one for one in skill.files if one.path == real), None)):
            if self.has_page(scan, bundled):
                return f'<a href="{self._urls.href(self._urls.file(scan, skill, bundled.name))}{fragment}">'
            raw = self._urls.href(self._downloads.raw(scan.mount.tree, real))
            return f'<a href="{raw}" download="{text(PurePosixPath(real).name)}">'
        if hosted := scan.snapshot.host_url(real):
            return f'<a href="{text(hosted)}" rel="noopener">'
        return f'<a class="sk-unlinked" title="In the repository at {text(real or ".")}">'

    def _image(self, scan: Scan, skill: Skill, file: BundledFile | None, image: Image) -> str:
        """Only a bundled picture is shown. Any other would be a request to another site."""
        real = None if is_external(image.url) else self._target(scan, skill, file, image.url)
        if (
            self._publish_files
            and real
            and real.lower().endswith(IMAGES)
            and any(one.path == real for one in skill.files)
        ):
            source = self._urls.href(self._downloads.raw(scan.mount.tree, real))
            return f'<img src="{source}" alt="{text(image.alt)}" loading="lazy"> <span class="sk-tag">{marked(image.alt)}</span>'
        label = f"Image: {marked(image.alt or image.url[:80])}"
        return label if image.is_in_link else f"{self._opening(scan, skill, file, image.url)}{label}</a>"
