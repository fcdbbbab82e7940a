"""The catalog's files in a folder that holds other files too. Only those that differ are written."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import SkillsError, writing


class OutputFolder:
    """A manifest in the folder lists what the last run wrote, and so what this one may remove."""

    def __init__(self, root: Path, manifest: str) -> None:
        self.root, self._manifest = root, manifest
        listed = self._read(manifest) or b""
        self.previous = frozenset(listed.decode(errors="replace").splitlines())

    def claim(self, names: Collection[str], others: Collection[str] = ()) -> None:
        """From now on these are the catalog's files. Earlier ones go, unless `others` have taken their place."""
        self.remove(self.previous.difference(names, others))
        self.require_inside([self._manifest])
        self.write(self._manifest, "".join(f"{name}\n" for name in sorted(names)).encode())

    def holds(self, name: str, content: bytes) -> bool:
        return self._read(name) == content

    def write(self, name: str, content: bytes) -> bool:
        """Whether there was anything to do."""
        if self.holds(name, content):
            return False
        path = os.path.join(self.root, name)
        with writing(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
        return True

    def remove(self, names: Iterable[str]) -> None:
        """With the folders that this leaves empty."""
        present = [name for name in names if os.path.isfile(os.path.join(self.root, name))]
        self.require_inside(present)
        for name in present:
            with writing(name):
                (self.root / name).unlink()
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (self.root / parent).rmdir()

    def require_inside(self, names: Iterable[str]) -> None:
        root = self.root.resolve()
        for name in names:
            if not (root / name).resolve().is_relative_to(root):
                raise SkillsError(
                    f"{self.root / name} leads out of {self.root}. Remove the link, or use an empty folder."
                )

    def _read(self, name: str) -> bytes | None:
        with suppress(OSError), open(os.path.join(self.root, name), "rb") as file:
            return file.read()
        return None
