"""Plugins and the marketplaces that list them, as they are written. Each agent decides what it loads from them."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..parsing.data_files import Syntax, mapping, read_data, string, strings
from ..tree import Tree, ancestors, basename, join, tidy
from .layout import Layout


@dataclass(frozen=True, eq=False)
class Manifest:
    """The JSON file of a plugin or of a marketplace."""

    path: str
    values: dict[str, Any]  # what its author meant, even with a comment or a final comma in it
    is_valid: bool  # strict JSON, which is all that agents take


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

    def value(self, key: str) -> str:
        """By a manifest, else by its entry."""
        declared = [*(manifest.values for manifest in self.manifests.values()), self.entry]
        return next(filter(None, (string(values.get(key)) for values in declared)), "")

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
        declared = [*(manifest.values for manifest in self.manifests.values()), self.entry]
        written = [path for values in declared for path in strings(values.get(key))]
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
        return Plugin(folder, manifests, marketplace, entry or {})

    def holding(self, path: str) -> list[Plugin]:
        """The nearest at or above a path. There are several where entries share a skill."""
        return next((self._by_claim[above] for above in ancestors(path) if above in self._by_claim), [])

    def _read(self, folder: str, files: Sequence[str]) -> dict[str, Manifest]:
        manifests = {}
        for file in files:
            if self._tree.file(path := join(folder, file)):
                strict = read_data(self._tree, path)
                meant = strict or read_data(self._tree, path, Syntax.LENIENT_JSON) or {}
                manifests[file] = Manifest(path, meant, is_valid=strict is not None)
        return manifests
