"""Where each page lives. URLs come from paths, never from what a skill calls itself, and never collide."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from html import escape
from urllib.parse import urlencode

from ..agents import Agent
from ..catalog import Catalog, Scan, SetupScan
from ..skills.plugins import Plugin
from ..skills.skill import Skill, precedence
from ..text import encodable
from ..tree import join

ROOT = "\0"  # stands for the way up to the site's root, so that a piece of HTML fits on any page
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # Windows cannot make such a folder
_RESERVED = ("announcements", "assets", "compare", "files", "review", "setups", "start")


def slug(name: str, dots: bool = False) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9.]+" if dots else r"[^a-z0-9]+", "-", plain)[:80].strip("-.")


def unique_slugs(
    names: dict[str, str], taken: Iterable[str] = (), dots: bool = False, most: int = 80
) -> dict[str, str]:
    """By key. The first to ask for a slug has it; the others add a hash of their key."""
    slugs, used = {}, {"", *taken}
    for key, name in names.items():
        chosen = stem = slug(name, dots)[:most].rstrip("-")
        if os.name == "nt":
            chosen = stem = _DEVICE.sub(r"\1-0", stem)
        seed = os.fsencode(key)
        while chosen in used:
            seed = hashlib.sha256(seed).digest()
            chosen = f"{stem[: most - 7].rstrip('-')}-{seed.hex()[:6]}".lstrip("-")
        used.add(chosen)
        slugs[key] = chosen
    return slugs


class Urls:
    """All are relative to the site's root. A page's ends with a slash."""

    def __init__(self, catalog: Catalog, path: str, directory_urls: bool) -> None:
        self._path, self._ending = path, "" if directory_urls else "index.html"
        self._setups = unique_slugs({setup.name: setup.name for setup in catalog.setups})
        self._scans: dict[Scan, str] = {}
        self._skills: dict[Scan, dict[str, str]] = {}
        self._plugins: dict[Scan, dict[Plugin, str]] = {}
        self._files: dict[Skill, dict[str, str]] = {}
        for source, source_slug in unique_slugs(
            {scan.snapshot.source: scan.snapshot.source for scan in catalog.scans}, _RESERVED
        ).items():
            scans = catalog.scans_by_source[source]
            refs = unique_slugs({scan.snapshot.ref: scan.snapshot.ref for scan in scans}, dots=True)
            for scan in scans:
                self._scans[scan] = f"{source_slug}/{refs[scan.snapshot.ref]}"
                self._skills[scan] = unique_slugs(
                    {one.path: one.stem for one in sorted(scan.skills.values(), key=precedence)}
                )

    def own(self, name: str = "") -> str:
        """Something of the catalog's own, such as `start/` or `catalog.json`."""
        return join(self._path, name) if name else self._path and self._path + "/"

    def skill(self, scan: Scan, skill: Skill) -> str:
        return self.own(f"{self._scans[scan]}/{self._skills[scan][skill.path]}/")

    def file(self, scan: Scan, skill: Skill, name: str) -> str:
        if skill not in self._files:
            self._files[skill] = unique_slugs({file.name: file.name for file in skill.files})
        return f"{self.skill(scan, skill)}{self._files[skill][name]}/"

    def plugin(self, scan: Scan, plugin: Plugin) -> str:
        """No skill's part has a dot."""
        if scan not in self._plugins:
            plugins = list(scan.mount.plugins)
            slugs = unique_slugs({f"{number}": one.name for number, one in enumerate(plugins)})
            self._plugins[scan] = dict(zip(plugins, slugs.values(), strict=True))
        return self.own(f"{self._scans[scan]}/{self._plugins[scan][plugin]}.plugin/")

    def index(self, **facets: str) -> str:
        """The catalog, filtered."""
        return f"{self.own()}?{urlencode({key: encodable(value) for key, value in facets.items()})}"

    def announcement(self, scan: Scan, agent: Agent) -> str:
        return self.own(f"announcements/{self._scans[scan]}/{agent.id}/")

    def setup(self, setup: SetupScan) -> str:
        return self.own(f"setups/{self._setups[setup.name]}/")

    def public(self, url: str) -> str:
        """As a browser asks for it."""
        path = re.split("[?#]", url)[0] if self._ending else ""
        return path + self._ending + url[len(path) :] if path.endswith("/") or not path else url

    def href(self, url: str) -> str:
        return ROOT + escape(self.public(url))


def rooted(markup: str, page_url: str) -> str:
    return markup.replace(ROOT, "../" * page_url.count("/") or "./")
