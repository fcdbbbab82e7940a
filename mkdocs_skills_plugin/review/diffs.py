"""Differences between two versions of a text, and of a skill's files."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple

from ..skills.skill import Skill
from ..text import decode, is_binary
from ..tree import Mode, Tree, basename
from .model import FileChange

_MOST_COMPARED = 4_000_000  # pairs of lines or words: difflib takes quadratic time on some inputs


class Version(NamedTuple):
    """A skill, and the tree that it is in."""

    tree: Tree
    skill: Skill

    def paths(self) -> dict[str, str]:
        """Real paths, by name. The skill's own file has the empty name."""
        own = {"": self.skill.path} if self.skill.document.digest else {}
        return own | {file.name: file.path for file in self.skill.files}

    def is_executable(self, path: str) -> bool:
        return self.tree.nodes[path].mode == Mode.EXECUTABLE


def line_diff(before: str, after: str) -> list[str]:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    if len(old) * len(new) > _MOST_COMPARED:
        kept_old, kept_new = set(old), set(new)
        lines = [
            *(f"-{line}" for line in old if line not in kept_new),
            *(f"+{line}" for line in new if line not in kept_old),
        ]
        return ["@@ too long to align: the lines that only one side has @@", *lines]
    return list(unified_diff(old, new, lineterm="", n=2))[2:]


def word_diff(before: str, after: str) -> list[tuple[str, str]]:
    old, new = before.split(), after.split()
    if len(old) * len(new) > _MOST_COMPARED:
        return [("-", before), ("+", after)]
    parts = []
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = " ".join(old[old_from:old_to]), " ".join(new[new_from:new_to])
        parts += [(" ", added)] if tag == "equal" else [("-", removed), ("+", added)]
    return [part for part in parts if part[1]]


def similarity(before: Skill, after: Skill) -> float:
    old, new = (set(re.findall(r"\S.*", skill.document.text)) - {"---"} for skill in (before, after))
    return 2 * len(old & new) / (len(old) + len(new) or 1)


def file_changes(before: Version | None, after: Version | None) -> Iterator[FileChange]:
    old, new = (version.paths() if version else {} for version in (before, after))
    own = basename((after or before).skill.path)  # type: ignore[union-attr]
    for name in sorted(old.keys() | new.keys()):
        sides = [
            (version, paths[name]) if version and name in paths else None
            for version, paths in ((before, old), (after, new))
        ]
        data = [side[0].tree.read(side[1]) if side else b"" for side in sides]
        modes = [bool(side and side[0].is_executable(side[1])) for side in sides]
        binary = any(is_binary(name or "SKILL.md", one) for one in data)
        # A checkout may convert line ends, which is no change.
        is_same = data[0] == data[1] or (
            not binary and data[0].replace(b"\r\n", b"\n") == data[1].replace(b"\r\n", b"\n")
        )
        if all(sides) and is_same and modes[0] == modes[1]:
            continue
        limit = (after or before).tree.limits.page_size  # type: ignore[union-attr]
        note = "A binary file." if binary else "Too large to show." if max(map(len, data)) > limit else ""
        diff = [] if note else line_diff(*map(decode, data))
        if not diff and not note:
            note = "Only its mode, line ends or byte order mark changed." if all(sides) else "An empty file."
        yield FileChange(
            name or own, "modified" if all(sides) else "added" if sides[1] else "removed", diff, note, bool(name)
        )
