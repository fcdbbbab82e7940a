"""One source, at the base or at the head."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from ..agents import AGENTS, Status, Verdict
from ..agents.agent import SettingsFile
from ..catalog import AgentOrSetup, Catalog, Scan
from ..gate import Concern, source_concerns
from ..skills.plugins import Plugin
from ..skills.skill import Skill
from ..tree import Tree, basename, join, parent


@dataclass(frozen=True, eq=False)
class Side:
    catalog: Catalog
    scan: Scan

    @property
    def tree(self) -> Tree:
        return self.scan.mount.tree

    def verdicts(self, skill: Skill | None) -> dict[AgentOrSetup, Verdict]:
        return self.catalog.all_verdicts(self.scan, skill) if skill else {}

    @cached_property
    def skills(self) -> list[Skill]:
        """`exclude` cannot take a skill out of a review while an agent is told of it here."""
        loaded = [
            skill
            for skill in self.scan.excluded.values()
            if any(one.status != Status.IGNORED and not one.once_installed for one in self.verdicts(skill).values())
        ]
        return [*self.scan.skills.values(), *loaded]

    @cached_property
    def plugins(self) -> list[Plugin]:
        """One is left out only if `exclude` matches every file that declares it."""
        return [
            plugin
            for plugin in self.scan.mount.plugins
            if not all(self.scan.is_excluded(one.manifest.path) for one in plugin.declarations)
        ]

    @cached_property
    def settings(self) -> dict[str, list[SettingsFile]]:
        """The settings files at any depth, as each agent that reads them declares them. Unchosen agents count too."""
        found: dict[str, list[SettingsFile]] = {}
        for file in (file for agent in AGENTS.values() for file in agent.settings):
            for path in self._paths_of(file):
                found.setdefault(path, []).append(file)
        return found

    def _paths_of(self, file: SettingsFile) -> Iterator[str]:
        """`exclude` takes out only those below the root."""
        for working_folder in dict.fromkeys(map(parent, self.tree.named([file.path.split("/")[0]]))):
            for path in self._matching(join(working_folder, file.path)):
                if not self.tree.is_folder(path) and not (working_folder and self.scan.is_excluded(path)):
                    yield path

    def _matching(self, pattern: str) -> Iterator[str]:
        """A `*` in its last name also stands for folders."""
        folder, name = parent(pattern), basename(pattern)
        if "*" in name:
            yield from (path for path in self.tree.walk(folder) if fnmatchcase(basename(path), name))
        elif name in self.tree.names(folder):
            yield pattern

    @cached_property
    def concerns(self) -> dict[str, list[Concern]]:
        """Those that belong to no skill, by file."""
        return source_concerns(self.catalog, self.scan)
