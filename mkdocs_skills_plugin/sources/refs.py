"""Branches, tags, commits and globs become commits."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..errors import SkillsError, suggest
from .git import Git


class Ref(NamedTuple):
    name: str
    commit: str
    is_branch: bool = False


def resolve(git: Git, patterns: tuple[str, ...]) -> list[Ref]:
    """In the order given; the matches of a glob come highest version first."""
    known = _listing(git)
    found: dict[str, Ref] = {}
    for pattern in patterns:
        is_glob = any(mark in pattern for mark in "*?[")
        names = [name for name in known if fnmatchcase(name, pattern)] if is_glob else [pattern]
        if not names:
            raise _missing(git, f"no branch or tag matches `{pattern}`", pattern, known)
        for name in sorted(names, key=_natural, reverse=True):
            found.setdefault(name, _one(git, name, known))
    return list(found.values())


def merge_base(git: Git, base: str, head: str) -> str:
    one, other = (resolve(git, (name,))[0].commit for name in (base, head))
    if commit := git.ask("merge-base", one, other):
        return commit
    remedy = "This clone is shallow: run `git fetch --unshallow`." if git.is_shallow() else "Choose another base."
    raise SkillsError(f"`{base}` and `{head}` have no commit in common. {remedy}")


def _listing(git: Git) -> dict[str, list[Ref]]:
    """Origin's branches count where there is no local one: a CI checkout has only those."""
    shape = "--format=%(refname) %(objectname) %(*objectname)"
    known: dict[str, list[Ref]] = {}
    for row in git.run("for-each-ref", shape, "refs/heads", "refs/remotes/origin", "refs/tags").split("\n")[:-1]:
        full, *ids = row.rstrip(" ").split(" ")
        kind, name = full.split("/", 2)[1:]
        if kind == "remotes":
            name = name.removeprefix("origin/")
            if name == "HEAD" or name in known:
                continue
        known.setdefault(name, []).append(Ref(name, ids[-1], kind != "tags"))
    return known


def _one(git: Git, name: str, known: dict[str, list[Ref]]) -> Ref:
    if name in known:
        if len({ref.commit for ref in known[name]}) > 1:
            raise SkillsError(f"`{name}` is both a branch and a tag. Write refs/heads/{name} or refs/tags/{name}.")
        return known[name][0]
    if commit := git.commit(name):
        return Ref(name, commit)
    raise _missing(git, f"there is no branch, tag or commit `{name}`", name, known)


def _missing(git: Git, problem: str, name: str, known: dict[str, list[Ref]]) -> SkillsError:
    remedy = suggest(name, known)
    if git.is_shallow():
        remedy += (
            " This clone is shallow: run `git fetch --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*'`."
        )
    return SkillsError(f"{problem}. {remedy}")


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
