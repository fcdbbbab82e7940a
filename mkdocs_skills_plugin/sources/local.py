"""A path on this machine: a working tree, a folder in one, a bare repository, or a folder outside git."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkillsError
from . import urls
from .git import Git, GitError


@dataclass(frozen=True)
class Local:
    top: Path
    prefix: str  # from the top to the folder that was named
    git: Git | None
    is_bare: bool = False  # or the .git folder of a working tree

    @property
    def origin(self) -> urls.Address | None:
        with suppress(SkillsError):  # an origin that is a path, or is malformed, is of no use to a reader
            origin = self.git and self.git.ask("config", "--get", "remote.origin.url")
            return urls.parse(origin) if origin else None
        return None


def locate(folder: Path) -> Local:
    if not os.path.isdir(folder):
        raise SkillsError(f"{folder} is not a folder. Give the path of a repository, or a git URL.")
    git = Git(folder)
    try:
        if git.run("rev-parse", "--is-inside-work-tree").strip() == "false":
            return Local(folder, "", git, is_bare=True)
        top = Path(git.run("rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
    except GitError as error:
        if "not a git repository" not in str(error):
            raise
        return Local(folder, "", None)
    return Local(top, "/".join(folder.relative_to(top).parts), Git(top))
