"""The page of each skill, and of each of its files that can be read."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ..catalog import Catalog, Scan
from ..skills.bundle import BundledFile
from ..skills.skill import Skill
from .contents import Contents
from .downloads import Downloads
from .page import Body, Page
from .urls import Urls

_MOST_DEPTH = 8
_MOST_IN_A_FILES_TREE = 100  # on each file's page, so its cost is quadratic


class Leaf(NamedTuple):
    file: BundledFile
    page: str | None
    download: str | None


class SkillPages:
    def __init__(
        self,
        catalog: Catalog,
        urls: Urls,
        downloads: Downloads,
        contents: Contents,
        publish_files: bool,
        render: Callable[..., str],
    ) -> None:
        self._catalog, self._urls, self._downloads, self._contents = catalog, urls, downloads, contents
        self._publish_files, self._render = publish_files, render

    def pages(self) -> Iterator[Page]:
        searchable = set()
        for scan in self._catalog.scans:
            snapshot = scan.snapshot
            siblings = [other for other in self._catalog.scans if other.snapshot.source == snapshot.source]
            for skill in scan.skills.values():
                leaves = [self._leaf(scan, skill, file) for file in skill.files]
                is_committed = all(map(snapshot.is_committed, (skill.path, *(file.path for file in skill.files))))
                values = {
                    "scan": scan,
                    "skill": skill,
                    "raw": self._downloads.raw(scan.mount.tree, skill.path) if skill.document.digest else None,
                    "package": self._downloads.packages.get(skill),
                    "refs": [(other, other.skills[skill.path]) for other in siblings if skill.path in other.skills],
                    "setups": [setup for setup in self._catalog.setups if scan in setup.mounts.values()],
                    "last_change": scan.last_change(skill),
                    "is_committed": is_committed,
                    "file_pages": {leaf.file.name: leaf.page for leaf in leaves if leaf.page},
                    "tree": _nested(leaves),
                }
                # The site's search finds a skill once, by what an agent would find it by.
                is_first = (snapshot.source, skill.path) not in searchable
                searchable.add((snapshot.source, skill.path))
                summary = (
                    f"{skill.description} {skill.document.value('when_to_use')} ({snapshot.source})"
                    if is_first
                    else None
                )
                url = self._urls.skill(scan, skill)
                yield Page(url, skill.name, partial(self._body, "skill.html", url, scan, skill, None, values), summary)
                values = values if len(leaves) <= _MOST_IN_A_FILES_TREE else values | {"tree": None}
                for leaf in leaves:
                    if leaf.page:
                        body = partial(
                            self._body, "file.html", leaf.page, scan, skill, leaf.file, values | {"raw": leaf.download}
                        )
                        yield Page(leaf.page, f"{leaf.file.name} - {skill.name}", body)

    def _leaf(self, scan: Scan, skill: Skill, file: BundledFile) -> Leaf:
        page = self._urls.file(scan, skill, file.name) if self._contents.has_page(scan, file) else None
        return Leaf(file, page, self._downloads.raw(scan.mount.tree, file.path) if self._publish_files else None)

    def _body(
        self, template: str, url: str, scan: Scan, skill: Skill, file: BundledFile | None, values: dict[str, Any]
    ) -> Body:
        content = self._contents.of(scan, skill, file)
        return Body(self._render(template, url, content=content, file=file, **values), content.headings)


def _nested(leaves: list[Leaf]) -> dict[str, Any]:
    """Folders are dictionaries, and their names end with a slash."""
    top: dict[str, Any] = {}
    for leaf in leaves:
        *folders, name = leaf.file.name.split("/", _MOST_DEPTH)
        holder = top
        for folder in folders:
            holder = holder.setdefault(folder + "/", {})
        holder[name] = leaf
    return top
