"""What changed in a subject's files."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..text import decode, is_binary, series
from ..tree import Mode
from .git_diffs import Difference, git_diff
from .subjects.pairing import Pair
from .subjects.subject import ReviewSubject, SubjectFile

FilesByName = dict[str, SubjectFile]
How = Literal["added", "removed", "modified", "renamed"]
_LINE_ENDS = {"CRLF": rb"\r\n", "LF": rb"(?<!\r)\n", "CR": rb"\r(?!\n)"}


@dataclass(frozen=True, kw_only=True)
class FileChange:
    name: str  # in its subject
    change: How
    path: str
    previous_name: str | None  # None if it is new
    diff: list[str]  # unified, without file headers
    note: str  # why there is no diff, or what the diff cannot show
    is_bundled: bool  # false for a skill's own file
    is_edited: bool  # false if it was only renamed

    @property
    def phrase(self) -> str:
        return f"renamed from {self.previous_name}" if self.change == "renamed" else self.change

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Each line of the diff, with the number of that line, or else of the next, in the new file."""
        number = 1
        for line in self.diff:
            if line.startswith("@@"):
                number = int(line.split()[2])
            yield number, line
            if line.startswith((" ", "+")):
                number += 1

    @property
    def first_line(self) -> int:
        """The first that changed."""
        return next((number for number, line in self.numbered() if line.startswith(("+", "-"))), 1)


def file_changes(pairs: Sequence[Pair]) -> list[list[FileChange]]:
    """For each pair. All are compared at once, as starting git costs more than a diff does."""
    differing = [_differing(before.files if before else {}, after.files if after else {}) for before, after in pairs]
    found = git_diff([(_texts(old), _texts(new)) for old, new in differing])
    changes = []
    for (before, after), (old, new), differences in zip(pairs, differing, found, strict=True):
        subject, seen = after or before, {one.new_name for one in differences}
        assert subject
        differences += (Difference(name, name, []) for name in new if name not in seen)  # in their bytes or mode only
        files = (_change(subject, one, old, new) for one in differences)
        changes.append(sorted(files, key=lambda file: (file.is_bundled, file.name)))
    return changes


def _differing(old: FilesByName, new: FilesByName) -> tuple[FilesByName, FilesByName]:
    same = {name for name in old.keys() & new.keys() if _is_same(old[name], new[name])}
    return {name: old[name] for name in old if name not in same}, {name: new[name] for name in new if name not in same}


def _is_same(old: SubjectFile, new: SubjectFile) -> bool:
    return old.node.mode == new.node.mode and old.has_content_of(new)


def _texts(files: FilesByName) -> dict[str, str]:
    """A file that gets no diff stands as its digest, so that an exact rename is still found."""
    return {name: _digest(file) if _why_no_diff(name, file) else decode(file.read()) for name, file in files.items()}


def _digest(file: SubjectFile) -> str:
    return file.node.id or hashlib.sha256(file.read()).hexdigest()


def _why_no_diff(name: str, file: SubjectFile) -> str:
    if file.node.mode == Mode.SUBMODULE:
        return f"A submodule{f', at commit {file.node.id[:7]}' if file.node.id else ''}."
    if file.node.mode == Mode.LINK:
        return "A link that leads nowhere, or out of the repository."
    if not file.is_checked:
        return "Listed only, as it was not found to be run, or read as instructions."
    if not file.is_readable or len(data := file.read()) > file.tree.limits.page_size:
        return "Too large to show."
    return "A binary file." if is_binary(name, data) else ""


def _change(subject: ReviewSubject, difference: Difference, old: FilesByName, new: FilesByName) -> FileChange:
    old_name, new_name, lines = difference
    versions = [(name, files[name]) for name, files in ((old_name, old), (new_name, new)) if name is not None]
    (_, first), (name, file) = versions[0], versions[-1]
    why = next(filter(None, (_why_no_diff(*version) for version in reversed(versions))), "")
    notes = [why] if why else []
    if len(versions) == 2:
        notes += _invisible_changes(first, file, is_text=not why, has_diff=bool(lines))
    elif not why and not lines:
        notes.append("An empty file.")
    return FileChange(
        name=name,
        change=_how(old_name, new_name),
        path=file.path,
        previous_name=old_name,
        diff=[] if why else lines,
        note=" ".join(notes),
        is_bundled=not subject.is_own_file(file.path),
        is_edited=len(versions) == 1 or not _is_same(first, file),
    )


def _how(old_name: str | None, new_name: str | None) -> How:
    if old_name is None:
        return "added"
    if new_name is None:
        return "removed"
    return "modified" if old_name == new_name else "renamed"


def _invisible_changes(old: SubjectFile, new: SubjectFile, is_text: bool, has_diff: bool) -> Iterator[str]:
    """Those that a diff of the text does not show."""
    if {old.node.mode, new.node.mode} == {Mode.FILE, Mode.EXECUTABLE}:
        yield "It became executable." if new.node.mode == Mode.EXECUTABLE else "It is no longer executable."
    if not is_text:
        return
    was, now = ([end for end, pattern in _LINE_ENDS.items() if re.search(pattern, file.read())] for file in (old, new))
    if was and now and was != now:
        yield f"Its line ends went from {series(was)} to {series(now)}."
    elif not has_diff and not old.has_content_of(new):
        yield "Only its byte order mark, some line ends, or bytes that are not UTF-8 changed."
