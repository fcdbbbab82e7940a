"""Plugins and the marketplaces that list them, as they are written. Each agent decides what it loads from them."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..parsing.data_files import mapping, string, strings
from ..tree import Tree, ancestors, basename, join, parent, tidy
from .components import Component, component_files, components
from .layout import Layout
from .manifest import Declaration, Manifest, read_manifest
from .marketplace import Marketplace, MarketplaceEntry, PluginRemote


@dataclass(frozen=True, eq=False)
class Plugin:
    """What a marketplace lists, or a folder with a manifest that none lists."""

    tree: Tree
    folder: str | None  # none: it is in another repository
    manifests: dict[str, Manifest]  # by their paths from the folder
    entries: Sequence[MarketplaceEntry]  # several where each agent has a marketplace file of its own

    @property
    def marketplace(self) -> Marketplace | None:
        return self.entries[0].marketplace if self.entries else None

    @property
    def entry(self) -> dict[str, Any]:
        return self.entries[0].values if self.entries else {}

    @cached_property
    def declarations(self) -> list[Declaration]:
        """Its manifests, then its entries."""
        return [*(manifest.top for manifest in self.manifests.values()), *self.entries]

    def value(self, key: str) -> str:
        """By a manifest, else by its entry."""
        return next(filter(None, (string(one.values.get(key)) for one in self.declarations)), "")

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

    @property
    def author(self) -> str:
        """Failing its own, its marketplace's owner."""
        people = [one.values.get("author") for one in self.declarations]
        people += [entry.manifest.values.get("owner") for entry in self.entries]
        return next(filter(None, (string(mapping(person).get("name", person)) for person in people)), "")

    @property
    def remote(self) -> PluginRemote | None:
        """None if it lies here, or comes from anything but git, such as a package."""
        return self.entries[0].remote if self.entries else None

    @cached_property
    def components(self) -> list[Component]:
        """The hooks, servers and subagents that it would start."""
        return components(self.tree, self.folder, self.declarations)

    @property
    def component_files(self) -> list[str]:
        """The files that declare them, apart from its manifests and its marketplace."""
        return [] if self.folder is None else component_files(self.tree, self.folder, self.declarations)

    def locate(self, written: str) -> str:
        """A path in a manifest or an entry, from the repository's root."""
        return tidy(posixpath.join(self.folder or "", written))

    def paths(self, key: str) -> list[str]:
        """Every path that a manifest or an entry gives under this key, from the repository's root."""
        written = [path for one in self.declarations for path in one.paths(key).values()]
        return [] if self.folder is None else list(map(self.locate, written))

    def places(self, key: str) -> list[str]:
        """Where its `skills` or `commands` may lie: in the folder of that name, and in those that it names."""
        return [] if self.folder is None else list(dict.fromkeys([join(self.folder, key), *self.paths(key)]))

    def claims(self) -> list[str]:
        """The paths under which its skills lie. Entries that share a marketplace's root have only those they name."""
        if self.folder is None:
            return []
        if self.marketplace and self.marketplace.folder == self.folder and strings(self.entry.get("skills")):
            return [*self.paths("skills"), *self.places("commands"), *([self.folder] if self.manifests else [])]
        return [self.folder]


class Plugins:
    """Those of one tree."""

    def __init__(self, tree: Tree, layout: Layout) -> None:
        self._tree, self._layout = tree, layout
        homes = {file.split("/")[0] for file in layout.manifests + layout.marketplaces}
        holders = sorted({parent(path) for path in tree.named(homes)})
        self.marketplaces = [
            Marketplace(folder, file, manifest)
            for folder in holders
            for file, manifest in self._read(folder, layout.marketplaces).items()
        ]
        self.all = self._listed()
        listed = {plugin.folder for plugin in self.all}
        self.all += (plugin for folder in holders if folder not in listed and (plugin := self.at(folder)).manifests)
        self.by_entry = {entry: plugin for plugin in self.all for entry in plugin.entries}
        self._by_claim: dict[str, list[Plugin]] = {}
        for plugin in self.all:
            for path in dict.fromkeys(plugin.claims()):
                self._by_claim.setdefault(path, []).append(plugin)

    def __iter__(self) -> Iterator[Plugin]:
        return iter(self.all)

    def at(self, folder: str | None, entries: Sequence[MarketplaceEntry] = ()) -> Plugin:
        """Any folder, taken as a plugin."""
        return Plugin(self._tree, folder, {} if folder is None else self._read(folder, self._layout.manifests), entries)

    def holding(self, path: str) -> list[Plugin]:
        """The nearest at or above a path. There are several where entries share a skill."""
        return next((self._by_claim[above] for above in ancestors(path) if above in self._by_claim), [])

    def _listed(self) -> list[Plugin]:
        """Entries with one name and one source, in the marketplace files of one folder, are one plugin."""
        groups: dict[tuple[str, str, str | None], list[MarketplaceEntry]] = {}
        for marketplace in self.marketplaces:
            for entry in marketplace.entries:
                folder = entry.folder and (self._tree.resolve(entry.folder) or entry.folder)
                groups.setdefault((marketplace.folder, entry.name, folder), []).append(entry)
        return [self.at(folder, entries) for (_, _, folder), entries in groups.items()]

    def _read(self, folder: str, files: Sequence[str]) -> dict[str, Manifest]:
        paths = {file: join(folder, file) for file in files}
        return {file: read_manifest(self._tree, path) for file, path in paths.items() if self._tree.file(path)}
