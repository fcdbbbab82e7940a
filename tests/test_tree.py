"""Links resolve as the operating system resolves them, but only inside the tree."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import Link, write

from mkdocs_skills_plugin.limits import Limits, OverLimit
from mkdocs_skills_plugin.tree import Mode, Node, Tree, ancestors, parent


class Memory(dict):
    def read(self, node):
        return self[node.location].encode()

    def size(self, node):
        return len(self.read(node))


def tree_of(files, **limits):
    nodes = {path: Node(Mode.LINK if isinstance(it, Link) else Mode.FILE, "", path) for path, it in files.items()}
    return Tree(nodes, Memory(files), Limits(**limits))


def paths(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


routes = paths("a", "b", "c", "..", ".").flatmap(lambda path: st.sampled_from([path, path + "/"]))
layouts = st.dictionaries(paths("a", "b", "c"), st.just("text") | routes.map(Link), min_size=3, max_size=12).map(
    lambda files: {path: it for path, it in files.items() if not files.keys() & ancestors(parent(path))}
)


@pytest.mark.skipif(sys.platform != "linux", reason="compares with Linux")
@given(layouts, st.lists(routes, max_size=10))
@example({"a/b/c": "text", "b": Link("a/b"), "c": Link("b/../b/c")}, ["b/..", "c/", "c/.."])
def test_resolves_as_the_operating_system_does(files, asked):
    tree = tree_of(files)
    with TemporaryDirectory() as folder:
        # No route spells `top`, so one that leaves the tree never comes back.
        top = write(Path(folder).resolve() / "top", files)
        for path in [*asked, *files, *(f"{path}/{name}" for path in files for name in ("a", ".."))]:
            real = Path(os.path.realpath(f"{top}/{path}")) if os.path.exists(f"{top}/{path}") else None
            inside = "/".join(real.relative_to(top).parts) if real and real.is_relative_to(top) else None
            assert tree.resolve(path) == inside, path


@given(layouts)
def test_a_walk_ends_and_finds_each_file_under_its_own_path(files):
    found = list(tree_of(files).walk(""))

    assert len(found) == len(set(found))
    assert {path for path, it in files.items() if not isinstance(it, Link)} <= set(found)


def test_a_link_to_a_folder_does_not_hide_the_folder():
    tree = tree_of(
        {"skill/docs": Link("references"), "skill/references/a": "", "skill/lib": Link("../lib"), "lib/b": ""}
    )
    assert sorted(tree.walk("skill")) == ["skill/lib/b", "skill/references/a"]


@pytest.mark.parametrize("target", ["/file", "../file", "../top/file", "link", "file/", "./" * 3000 + "file"])
def test_a_link_that_leaves_loops_or_is_too_long_leads_nowhere(target):
    tree = tree_of({"top/file": "text", "file": "outside", "top/link": Link(target)}).under("top")

    assert tree.is_link("link")
    assert tree.resolve("link") is None
    with pytest.raises(FileNotFoundError):
        tree.read("link")


def test_the_depth_of_links_is_limited():
    chain = {"0": "text"} | {str(n + 1): Link(n) for n in range(3000)}

    assert [tree_of(chain).resolve(path) for path in ("40", "41")] == ["0", None]
    assert tree_of(chain, link_depth=3000).resolve("3000") == "0"


def test_links_that_double_at_each_step_are_cheap():
    files = {"0": Link(".")} | {str(n + 1): Link(f"{n}/{n}") for n in range(100)}
    assert tree_of(files).resolve("100") is None


def test_a_file_past_the_limit_has_a_size_but_is_not_read():
    tree = tree_of({"fits": "1234", "large": "12345", "link": Link("large")}, file_size=4)

    assert (tree.read("fits"), tree.size("link")) == (b"1234", 5)
    with pytest.raises(OverLimit, match=r"limits\.file_size"):
        tree.read("link")
