"""Plugins and the marketplaces that list them, as they are written. Each agent decides what it loads from them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..parsing.data_files import mapping, string, strings
from ..tree import Tree, ancestors, basename, join, tidy
from .components import Component, Declarations, component_files, components
from .layout import Layout
from .manifest import Manifest, read_manifest


class Remote(NamedTuple):
    """Where a plugin lies in another repository."""

    url: str  # as written, but for a password, and in full where it is only OWNER/NAME
    path: str  # empty: at its root
    ref: str = ""  # the commit or ref that the entry asks for


@dataclass(frozen=True, eq=False)
class Marketplace:
    folder: str
    manifest: Manifest

    @property
    def name(self) -> str:
        return string(self.manifest.values.get("name"))

    @property
    def entries(self) -> list[dict[str, Any]]:
        listed = self.manifest.values.get("plugins")
        return list(map(mapping, listed)) if isinstance(listed, list) else []

    def folder_of(self, entry: dict[str, Any]) -> str | None:
        """None if the entry's source is another repository."""
        if not isinstance(source := entry.get("source"), str):
            return None
        root = string(mapping(self.manifest.values.get("metadata")).get("pluginRoot"))
        return tidy(posixpath.join(self.folder, "" if source.startswith(".") else root, source))


@dataclass(frozen=True, eq=False)
class Plugin:
    """An entry of a marketplace, or a folder with a manifest that no marketplace lists."""

    folder: str | None  # none: it is in another repository
    manifests: dict[str, Manifest]  # by their paths from the folder
    marketplace: Marketplace | None
    entry: dict[str, Any]
    tree: Tree

    @property
    def declarations(self) -> Declarations:
        """Its manifests, then its entry."""
        own = [(manifest.path, manifest.values) for manifest in self.manifests.values()]
        return [*own, (self.marketplace.manifest.path, self.entry)] if self.marketplace else own

    @property
    def remote(self) -> Remote | None:
        """None if it lies here, or comes from anything but git, such as a package."""
        source = mapping(self.entry.get("source"))
        url = re.sub(r"(?<=//)[^/]*:[^/]*@|(?<=https://)[^/]*@", "", string(source.get("url") or source.get("repo")))
        if not url or source.get("source") not in ("github", "url", "git-subdir"):
            return None
        return Remote(
            f"https://github.com/{url}" if re.fullmatch(r"[\w-]+/[\w.-]+", url) else url,
            tidy(string(source.get("path"))),
            string(source.get("sha") or source.get("ref")),
        )

    @property
    def author(self) -> str:
        """Failing its own, its marketplace's owner."""
        people = [values.get("author") for _, values in self.declarations]
        people += [self.marketplace.manifest.values.get("owner")] if self.marketplace else []
        return next(filter(None, (string(mapping(person).get("name", person)) for person in people)), "")

    @cached_property
    def components(self) -> list[Component]:
        """The hooks, servers and subagents that it would start."""
        return components(self.tree, self.folder, self.declarations)

    @property
    def component_files(self) -> list[str]:
        """The files that declare them, apart from its manifests and its marketplace."""
        return [] if self.folder is None else component_files(self.tree, self.folder, self.declarations)

    def value(self, key: str) -> str:
        """By a manifest, else by its entry."""
        return next(filter(None, (string(values.get(key)) for _, values in self.declarations)), "")

    @property
    def name(self) -> str:
        """What it is installed as."""
        return string(self.entry.get("name")) or self.declared_name

    @property
    def id(self) -> str:
        return f"{self.name}@{self.marketplace.name}" if self.marketplace else self.name

    @property
    def declared_name(self) -> str:
        return self.value("name") or basename(self.folder or "") or "plugin"

    def paths(self, key: str) -> list[str]:
        """Every path that a manifest or its entry gives under this key, from the repository's root."""
        written = [path for _, values in self.declarations for path in strings(values.get(key))]
        return [] if self.folder is None else [tidy(posixpath.join(self.folder, path)) for path in written]

    def places(self, key: str) -> list[str]:
        """Where its `skills` or `commands` may lie: in the folder of that name, and in those that it names."""
        return [] if self.folder is None else list(dict.fromkeys([join(self.folder, key), *self.paths(key)]))

    def claims(self) -> list[str]:
        """The paths under which its skills lie. Entries that share a marketplace's root have only those they name."""
        if self.folder is None:
            return []
        if self.marketplace and self.marketplace.folder == self.folder and strings(self.entry.get("skills")):
            return [*self.paths("skills"), *self.paths("commands"), *([self.folder] if self.manifests else [])]
        return [self.folder]


class Plugins:
    """Those of one tree."""

    def __init__(self, tree: Tree, layout: Layout) -> None:
        self._tree, self._layout = tree, layout
        homes = {file.split("/")[0] for file in layout.manifests + layout.marketplaces}
        holders = sorted(folder for folder, names in tree.folders.items() if homes.intersection(names))
        self.marketplaces = [
            Marketplace(folder, manifest)
            for folder in holders
            for manifest in self._read(folder, layout.marketplaces).values()
        ]
        self.all = [
            self.at(marketplace.folder_of(entry), marketplace, entry)
            for marketplace in self.marketplaces
            for entry in marketplace.entries
        ]
        listed = {plugin.folder for plugin in self.all}
        self.all += (plugin for folder in holders if folder not in listed and (plugin := self.at(folder)).manifests)
        self._by_claim: dict[str, list[Plugin]] = {}
        for plugin in self.all:
            for path in dict.fromkeys(plugin.claims()):
                self._by_claim.setdefault(path, []).append(plugin)

    def __iter__(self) -> Iterator[Plugin]:
        return iter(self.all)

    def at(
        self, folder: str | None, marketplace: Marketplace | None = None, entry: dict[str, Any] | None = None
    ) -> Plugin:
        """Any folder, taken as a plugin."""
        manifests = {} if folder is None else self._read(folder, self._layout.manifests)
        return Plugin(folder, manifests, marketplace, entry or {}, self._tree)

    def holding(self, path: str) -> list[Plugin]:
        """The nearest at or above a path. There are several where entries share a skill."""
        return next((self._by_claim[above] for above in ancestors(path) if above in self._by_claim), [])

    def _read(self, folder: str, files: Sequence[str]) -> dict[str, Manifest]:
        paths = {file: join(folder, file) for file in files}
        return {file: read_manifest(self._tree, path) for file, path in paths.items() if self._tree.file(path)}
