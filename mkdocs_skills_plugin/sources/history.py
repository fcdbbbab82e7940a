"""When each skill last changed, from one pass over a ref's history."""

from collections.abc import Collection
from typing import NamedTuple

from ..tree import ancestors, parent
from .git import Git, GitError


class LastChange(NamedTuple):
    commit: str
    date: str
    author: str


def last_changes(git: Git, commit: str, paths: Collection[str]) -> dict[str, LastChange]:
    """For each file or folder. One whose last change a shallow or partial clone cannot tell is left out."""
    if not paths:
        return {}
    # Git tests every path against every commit, so it is given a few folders that hold them all.
    scopes = {parent(path) or path or "." for path in paths}
    while len(scopes) > 50 and any("/" in scope for scope in scopes):
        scopes = {parent(scope) or scope for scope in scopes}
    try:
        log = git.run(
            *("log", "-z", "--name-only", "--no-renames", "--no-show-signature", "--no-mailmap", "--encoding=UTF-8"),
            *("--format=/%H%n%P%n%cs%n%an", commit, "--", *(sorted(scopes) if len(scopes) <= 50 else ())),
            config=[("log.follow", "false"), ("log.showRoot", "true")],
        )
    except GitError:  # the clone has no trees for its older commits
        return {}
    is_shallow = git.is_shallow()
    found: dict[str, LastChange | None] = {}
    change = None
    for row in log.split("\0"):
        if row.startswith("/"):  # no path does
            id_, parents, date, author = row[1:].split("\n", 3)
            change = LastChange(id_, date, author) if parents or not is_shallow else None
        elif row:
            for path in ancestors(row.removeprefix("\n")):
                if path in paths:
                    found.setdefault(path, change)
    return {path: change for path, change in found.items() if change}
