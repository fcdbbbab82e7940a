"""What an agent is started in."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..tree import is_within, tidy
from .place import Mount, Place


@dataclass(frozen=True)
class Workspace:
    mounts: Sequence[Mount]  # it starts in the first

    @property
    def root(self) -> Place:
        return self.mounts[0].root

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
