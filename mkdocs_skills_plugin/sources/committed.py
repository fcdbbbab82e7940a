"""The files that git holds for a folder's repository, apart from any source."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..limits import Limits
from ..tree import Tree
from . import refs
from .git import Git
from .git_commits import Commits
from .git_objects import Objects
from .location import locate
from .staged import staged_nodes


@contextmanager
def committed_tree(folder: Path, revision: str | None) -> Iterator[tuple[Tree, str] | None]:
    """At a revision or, with none, as staged; and the folder's path in it. None outside git, or before any commit."""
    location, prefix = locate(folder.resolve())
    git, limits = Git(location.top), Limits()
    if not location.is_git or (revision == "HEAD" and not git.commit("HEAD")):
        yield None
        return
    with closing(Objects(git)) as objects:
        commits = Commits(objects, limits)
        nodes = commits.nodes(refs.resolve(git, (revision,))[0].commit) if revision else staged_nodes(git, commits)
        yield Tree(nodes, objects, limits), prefix
