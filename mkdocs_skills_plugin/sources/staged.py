"""What `git commit` would record."""

import os
from pathlib import Path

from ..errors import SkillsError
from ..tree import Mode, Node
from .git import Git
from .git_commits import Commits


def staged_nodes(git: Git, commits: Commits) -> dict[str, Node]:
    head = git.commit("HEAD")
    nodes = dict(commits.nodes(head)) if head else {}
    base = head or git.run("hash-object", "-t", "tree", "--stdin").strip()
    arguments = ("diff-index", "-z", "--cached", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
    rows = git.run(*arguments, base, "--", environment=_index_of_hook(git)).split("\0")
    for facts, path in zip(rows[::2], rows[1::2], strict=False):
        _, mode, _, id_, status = facts.split()
        if status == "U":
            raise SkillsError(f"`{path}` has a merge conflict. Resolve it, and `git add` it.")
        if status == "D":
            nodes.pop(path, None)
        else:
            nodes[path] = Node(Mode(mode), id_, path)
    return nodes


def _index_of_hook(git: Git) -> dict[str, str]:
    """`git commit -a` and `git commit FILE` stage into an index of their own, and name it to the hook."""
    if named := os.environ.get("GIT_INDEX_FILE"):
        index = (git.folder / named).resolve()
        own = Path(git.run("rev-parse", "--absolute-git-dir").removesuffix("\n")).resolve()
        if index.parent == own or not (index.parent / "HEAD").exists():  # else it is another repository's
            return {"GIT_INDEX_FILE": str(index)}
    return {}
