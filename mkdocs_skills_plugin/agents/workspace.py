"""What an agent is started in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..skills.lookalikes import Lookalike
from ..skills.plugins import Plugin
from ..tree import is_within, tidy
from .place import Mount, Place


class InstalledPlugin(NamedTuple):
    mount: Mount
    plugin: Plugin


class InstalledSkill(NamedTuple):
    mount: Mount
    lookalike: Lookalike


@dataclass(frozen=True)
class Workspace:
    mounts: Sequence[Mount]  # it starts in the first
    plugins: Sequence[InstalledPlugin] = ()  # in the order of installing
    skills: Sequence[InstalledSkill] = ()

    @property
    def root(self) -> Place:
        return self.mounts[0].root

    def lookalikes(self) -> list[tuple[Mount, Lookalike]]:
        """Everything that needs a verdict."""
        own = [(mount, one) for mount in self.mounts for one in mount.lookalikes]
        shipped = [(mount, one) for mount, plugin in self.plugins for one in mount.shipped.get(plugin, ())]
        return list({(mount, one.path): (mount, one) for mount, one in [*own, *shipped, *self.skills]}.values())

    def locate(self, folder: str) -> Place | None:
        """A folder named in an option: relative to the first mount, or absolute under any."""
        path = tidy(folder)
        if not path.startswith("/"):
            return None if path.split("/")[0] == ".." else self.root / path
        inside = (mount for mount in self.mounts if is_within(path, mount.path))
        return next((Place(mount, path[len(mount.path) + 1 :]) for mount in inside), None)

    def locate_all(self, *folders: str | None) -> list[Place]:
        return [place for folder in folders if folder is not None and (place := self.locate(folder))]

    def working_folder(self, cwd: str) -> Place:
        return self.locate(cwd) or self.root
