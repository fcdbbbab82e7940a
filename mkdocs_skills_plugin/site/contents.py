"""The text of skills and of their files as HTML, with links that work."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote

from markupsafe import Markup

from ..catalog import Catalog, Scan
from ..parsing.document import FENCE
from ..parsing.markdown import is_external
from ..rendering.batch import Batch
from ..rendering.html import marked, text
from ..rendering.parts import Heading, Image, Job, Link, anchor
from ..skills.bundle import BundledFile, link_target
from ..skills.skill import Skill
from ..text import decode, is_binary
from ..tree import basename, join
from .downloads import IMAGES, Downloads
from .urls import Urls

_SAFE_SCHEME = re.compile(r"(https?:)?//|mailto:", re.I)


class Content(NamedTuple):
    html: Markup
    headings: list[Heading]


class Contents:
    def __init__(self, catalog: Catalog, urls: Urls, downloads: Downloads, publish_files: bool, cache: Path) -> None:
        self._urls, self._downloads, self._publish_files = urls, downloads, publish_files
        jobs: dict[Hashable, Job] = {}
        for scan in catalog.scans:
            for skill in scan.skills.values():
                for file in (None, *self.with_pages(scan, skill)):
                    if (name := _job_name(scan, skill, file)) not in jobs:
                        jobs[name] = _job(scan, skill, file)
        self._batch = Batch(jobs, cache)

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
        rendered, html = self._batch[_job_name(scan, skill, file)], []
        for part in rendered.parts:
            if isinstance(part, str):
                html.append(part)
            elif isinstance(part, Link):
                html.append(self._opening(scan, skill, file, part.url))
            else:
                html.append(self._image(scan, skill, file, part))
        return Content(Markup("".join(html)), [heading for heading in rendered.headings if heading.title])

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
        if self._publish_files and (bundled := _by_path(skill).get(real)):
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
        if self._publish_files and real and real.lower().endswith(IMAGES) and real in _by_path(skill):
            source = self._urls.href(self._downloads.raw(scan.mount.tree, real))
            return f'<img src="{source}" alt="{text(image.alt)}" loading="lazy"> <span class="sk-tag">{marked(image.alt)}</span>'
        label = f"Image: {marked(image.alt or image.url[:80])}"
        return label if image.is_in_link else f"{self._opening(scan, skill, file, image.url)}{label}</a>"


@lru_cache(maxsize=1)  # pages are written a skill at a time
def _by_path(skill: Skill) -> dict[str, BundledFile]:
    return {file.path: file for file in skill.files}


def _job_name(scan: Scan, skill: Skill, file: BundledFile | None) -> tuple[str, str | None]:
    """The same for the same file at any ref."""
    return (scan.mount.tree.digest(file.path), _language(file)) if file else (skill.document.digest, None)


def _job(scan: Scan, skill: Skill, file: BundledFile | None) -> Job:
    tree = scan.mount.tree
    if not file:
        is_shown = skill.document.digest and tree.size(skill.path) <= tree.limits.page_size
        body = skill.document.body if is_shown else ""
        second = FENCE.match(body)  # as Markdown, a second block of front matter would become a heading
        is_yaml = second and re.match(r"[\w-]+:", second[2])
        return Job("yaml", second[0].lstrip(), body[second.end() :]) if second and is_yaml else Job("", "", body)
    if document := skill.references.get(file.name):  # its front matter has no other place on the page
        return Job("yaml", document.text[: document.body_start], document.body)
    return Job(_language(file), decode(tree.read(file.path)), "")


def _language(file: BundledFile) -> str:
    return basename(file.name).lower().rpartition(".")[2]
