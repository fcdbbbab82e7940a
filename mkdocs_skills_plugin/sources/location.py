"""What a path on this machine is in: a working tree, a bare repository, or no repository."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkillsError
from .git import Git, GitError


@dataclass(frozen=True)
class Location:
    top: Path
    is_git: bool = True
    is_bare: bool = False  # or the .git folder of a working tree


def locate(folder: Path) -> tuple[Location, str]:
    """What holds a real folder, and the way from its top to the folder, as git spells it."""
    if not os.path.isdir(folder):
        raise SkillsError(f"{folder} is not a folder. Give the path of a repository, or a git URL.")
    try:
        is_inside, _, prefix = Git(folder).run("rev-parse", "--is-inside-work-tree", "--show-prefix").partition("\n")
    except GitError as error:
        if "not a git repository" not in str(error):
            raise
        return Location(folder, is_git=False), ""
    if is_inside == "false":
        return Location(folder, is_bare=True), ""
    return Location([folder, *folder.parents][prefix.count("/")]), prefix.removesuffix("\n").rstrip("/")
