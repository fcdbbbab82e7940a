"""The files that git holds for a folder's repository, apart from any source."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..limits import Limits
from ..tree import Tree
from . import refs
from .index import staged_nodes
from .local import locate


@contextmanager
def committed_tree(folder: Path, revision: str | None) -> Iterator[tuple[Tree, str] | None]:
    """At a revision or, with none, as staged; and the folder's path in it. None outside git, or before any commit."""
    local = locate(folder.resolve())
    if not local.git or (revision == "HEAD" and not local.git.commit("HEAD")):
        yield None
        return
    with closing(local.git) as git:
        nodes = git.nodes(refs.resolve(git, (revision,))[0].commit) if revision else staged_nodes(git, local.top)
        yield Tree(nodes, git, Limits()), local.prefix
