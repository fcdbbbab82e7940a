"""The files of commits. A git tree is read once, however many refs hold it."""

import re
import stat
from typing import cast

from ..errors import SkillsError
from ..limits import Limits
from ..tree import Folder, Mode, Node, Nodes, decode_path
from .git_objects import Objects

# Git refuses to check these out, but a crafted tree can hold them.
_UNSAFE_NAME = re.compile(r"(^|\\)(\.{0,2}|\.git)(\\|$)", re.I)
Entry = tuple[str, Node | str | None]  # a name, with its file or the id of its folder; neither if it is unsafe


class Commits:
    def __init__(self, objects: Objects, limits: Limits) -> None:
        self._objects, self._limits = objects, limits
        self._folders: dict[str, Folder] = {}  # by git's id
        self._counts: dict[str, int] = {}  # the entries in and below each
        self._entries: dict[bytes, Entry] = {}  # a changed folder shares its unchanged ones

    def nodes(self, commit: str) -> Nodes:
        what = f"commit {commit[:7]}"
        top = self._objects.content(commit, what).split(maxsplit=2)[1].decode()
        pending, listed = [top], {}
        while pending:  # a folder is made once those in it are
            id_ = pending.pop()
            if id_ in self._folders:
                continue
            if id_ not in listed:
                listed[id_] = self._list(id_, what)
            files, folders = listed[id_]
            if unmade := [inner for inner in folders.values() if inner not in self._folders]:
                pending += [id_, *unmade]
                continue
            self._counts[id_] = len(files) + sum(1 + self._counts[inner] for inner in folders.values())
            require_few_entries(self._counts[id_], what, self._limits)
            made = {name: self._folders[inner] for name, inner in folders.items()}
            self._folders[id_] = Folder(files, {name: one for name, one in made.items() if one.files or one.folders})
        return Nodes(self._folders[top])

    def _list(self, id_: str, what: str) -> tuple[list[tuple[str, Node]], dict[str, str]]:
        """A tree's files, and the ids of its folders."""
        data, id_size = self._objects.content(id_, what), len(id_) // 2
        rows = re.findall(rb"(?s)[0-7]{1,7} [^\0/]*\0.{%d}" % id_size, data)
        require_few_entries(len(rows), what, self._limits)
        self._entries |= {row: _entry(row, id_size) for row in rows if row not in self._entries}
        entries = [self._entries[row] for row in rows]
        # With a slash in a name, or a name twice, what git would check out is not what we would read.
        if sum(map(len, rows)) != len(data) or len(dict(entries)) != len(rows):
            raise SkillsError(f"{what} has a folder that git would not have written. Run `git fsck`.")
        files = cast("list[tuple[str, Node]]", [entry for entry in entries if isinstance(entry[1], Node)])
        return files, {name: inner for name, inner in entries if isinstance(inner, str)}


def require_few_entries(count: int, what: str, limits: Limits) -> None:
    if count > limits.tree_entries:
        raise SkillsError(
            f"{what} has more than {limits.tree_entries:,} files and folders."
            " If that is right, raise `limits.tree_entries`."
        )


def _entry(row: bytes, id_size: int) -> Entry:
    digits, _, name = decode_path(row[: -id_size - 1]).partition(" ")
    if _UNSAFE_NAME.search(name):
        return name, None
    bits, id_ = int(digits, 8), row[-id_size:].hex()
    return name, id_ if stat.S_ISDIR(bits) else Node(mode_of(bits) or Mode.SUBMODULE, id_, "")


def mode_of(bits: int) -> Mode | None:
    """Of a file or a link, in a tree or on disk."""
    if stat.S_ISREG(bits):
        return Mode.EXECUTABLE if bits & stat.S_IXUSR else Mode.FILE
    return Mode.LINK if stat.S_ISLNK(bits) else None
