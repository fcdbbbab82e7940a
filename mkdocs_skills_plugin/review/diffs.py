"""Differences between two versions of a text, and of a skill's files."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from ..skills.skill import Skill
from ..text import decode, is_binary
from ..tree import Mode, Tree, basename
from .model import FileChange

_MOST_COMPARED = 4_000_000  # pairs of lines or words: difflib takes quadratic time on some inputs
_CONTEXT = 2


class Content(NamedTuple):
    data: bytes
    is_executable: bool


class Version(NamedTuple):
    """A skill, and the tree that it is in."""

    tree: Tree
    skill: Skill

    def contents(self) -> dict[str, Content]:
        """By name. The skill's own file has the empty name."""
        paths = {"": self.skill.path} if self.skill.document.digest else {}
        paths |= {file.name: file.path for file in self.skill.files}
        return {
            name: Content(self.tree.read(path), self.tree.nodes[path].mode == Mode.EXECUTABLE)
            for name, path in paths.items()
        }


def line_diff(before: str, after: str) -> list[str]:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    # The ends that are the same cost nothing to compare, so a small edit to a long file is still aligned.
    start = max(_shared(old, new) - _CONTEXT, 0)
    end = max(_shared(old[start:][::-1], new[start:][::-1]) - 2 * _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _MOST_COMPARED:
        return [
            f"@@ from line {start + 1}, too long to align @@",
            *(f"-{line}" for line in old),
            *(f"+{line}" for line in new),
        ]
    return list(_hunks(old, new, start))


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _hunks(old: list[str], new: list[str], start: int) -> Iterator[str]:
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        yield f"@@ line {start + hunk[0][3] + 1} @@"
        for tag, old_from, old_to, new_from, new_to in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_from:old_to])
            yield from ("+" + line for line in new[new_from:new_to] if tag != "equal")


def word_diff(before: str, after: str) -> list[tuple[str, str]]:
    old, new = before.split(), after.split()
    if len(old) * len(new) > _MOST_COMPARED:
        return [("-", before), ("+", after)]
    parts = []
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = " ".join(old[old_from:old_to]), " ".join(new[new_from:new_to])
        parts += [(" ", added)] if tag == "equal" else [("-", removed), ("+", added)]
    return [part for part in parts if part[1]]


def file_changes(before: Version | None, after: Version | None) -> list[FileChange]:
    version = after or before
    assert version
    old, new = (side.contents() if side else {} for side in (before, after))
    changes = []
    for name in sorted(old.keys() | new.keys()):
        label = name or basename(version.skill.path)
        was, now = old.get(name), new.get(name)
        if was and now and _plain(name, was) == _plain(name, now):
            continue
        sides = [side.data if side else b"" for side in (was, now)]
        diff = []
        if any(is_binary(name or ".md", data) for data in sides):
            note = "A binary file."
        elif max(map(len, sides)) > version.tree.limits.page_size:
            note = "Too large to show."
        else:
            diff = line_diff(*map(decode, sides))
            note = (
                ""
                if diff
                else "Only its mode, line ends or byte order mark changed."
                if was and now
                else "An empty file."
            )
        changes.append(
            FileChange(label, "modified" if was and now else "added" if now else "removed", diff, note, bool(name))
        )
    return changes


def _plain(name: str, content: Content) -> Content:
    """A checkout may convert line ends, which is no change."""
    return (
        content
        if is_binary(name or ".md", content.data)
        else content._replace(data=content.data.replace(b"\r\n", b"\n"))
    )
