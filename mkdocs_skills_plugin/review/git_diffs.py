"""Git's own diffs and renames, for texts that need not be in any repository."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..sources.git import Git

Texts = Mapping[str, str]  # by name


class Difference(NamedTuple):
    old_name: str | None
    new_name: str | None
    lines: list[str]  # unified, without file headers


def git_diff(comparisons: Sequence[tuple[Texts, Texts]]) -> list[list[Difference]]:
    """For each pair of sets, the texts that differ. Renames are found within a pair.

    Each set becomes a commit in a scratch repository, so three processes serve any number. Files are numbered there,
    so no name needs quoting.
    """
    names = [(index, name) for index, (old, new) in enumerate(comparisons) for name in {**old, **new}]
    numbers = {key: number for number, key in enumerate(names)}
    commits = [
        _commit({numbers[index, name]: text for name, text in texts.items()})
        for index, pair in enumerate(comparisons)
        for texts in pair
    ]
    found: list[list[Difference]] = [[] for _ in comparisons]
    for patch in re.split(r"^diff --git ", _patches(commits) if names else "", flags=re.M)[1:]:
        header, *lines = patch.removesuffix("\n").split("\n")
        (index, old_name), (_, new_name) = (names[int(number)] for number in re.findall(r"\d+", header))
        old, new = comparisons[index]
        found[index].append(
            Difference(old_name if old_name in old else None, new_name if new_name in new else None, hunks(lines))
        )
    return found


def _commit(texts: Mapping[int, str]) -> bytes:
    """In the language of `git fast-import`, which then prints its id."""
    blobs = {number: text.encode(errors="replace") for number, text in texts.items()}
    files = (b"M 100644 inline %d\ndata %d\n%b\n" % (number, len(data), data) for number, data in blobs.items())
    opening = b"commit refs/heads/main\nmark :1\ncommitter <> 0 +0000\ndata 0\ndeleteall\n"
    return opening + b"".join(files) + b"\nget-mark :1\n"


def _patches(commits: list[bytes]) -> str:
    """Of every second commit."""
    with TemporaryDirectory() as folder:
        git = Git(Path(folder), GIT_DIR=folder)
        git.run("init", "--quiet", "--bare", "--template=")
        config = [("core.compression", "0"), ("fastimport.unpackLimit", "0"), ("diff.suppressBlankEmpty", "false")]
        ids = git.run("fast-import", "--quiet", stdin=os.fsdecode(b"".join(commits)), config=config).split()
        options = ("--stdin", "--no-commit-id", "--find-renames", "--patch", "--unified=2", "--text")
        patches = git.run("diff-tree", *options, stdin="".join(f"{one}\n" for one in ids[1::2]), config=config)
    return os.fsencode(patches).decode()


def hunks(patch: Iterable[str]) -> list[str]:
    """Without the file headers, and with each hunk headed by its line in the new text."""
    lines = []
    for line in patch:
        if start := re.match(r"@@ -\S+ \+(\d+)", line):
            lines.append(f"@@ line {max(int(start[1]), 1)} @@")
        elif lines:
            lines.append(line)
    return lines
