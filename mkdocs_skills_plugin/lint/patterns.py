"""Patterns, as in a .gitignore, held against the files of a folder. A hostile one costs no more than any other."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, product

from ..tree import Tree, matches_globs

_MOST_ALTERNATIVES = 64


class FileIndex:
    def __init__(self, tree: Tree, folder: str, skipped: frozenset[str]) -> None:
        """`skipped` are the names of folders whose files do not count."""
        paths = (path[len(folder) :].lstrip("/") for path in tree.walk(folder))
        self._paths = [path for path in paths if skipped.isdisjoint(path.split("/"))]
        self._known: dict[str, bool] = {}

    def match(self, pattern: str) -> bool:
        if pattern not in self._known:
            self._known[pattern] = any(map(self._match, _alternatives(pattern.lower())))
        return self._known[pattern]

    def near(self, pattern: str) -> str | None:
        """A pattern that does match, and differs by one slip."""
        return next(filter(self.match, islice(self._variants(pattern), 20)), None)

    def _match(self, pattern: str) -> bool:
        trimmed = pattern.removesuffix("/**").rstrip("/")
        parts = [part for part in trimmed.split("/") if part not in ("", ".")]
        parts = parts if "/" in trimmed else ["**", *parts]
        literal = max(re.split(r"\[.*\]|[*?/]", "/".join(parts)), key=len)
        globs = [*parts, "**"]  # a pattern that matches a folder matches all that is in it
        return any(matches_globs(path.split("/"), globs) for path in self._lowered if literal in path)

    def _variants(self, pattern: str) -> Iterator[str]:
        yield pattern.replace("\\", "/")
        yield f"**/{pattern.lstrip('./')}"
        yield pattern.replace("/*.", "/**/*.")
        parts = pattern.split("/")
        for index, part in enumerate(parts[:8]):
            star, name = ("*.", part[2:]) if part.startswith("*.") else ("", part)
            if "*" not in name:
                for near in get_close_matches(name[:80], self._endings if star else self._names, cutoff=0.65):
                    yield "/".join([*parts[:index], star + near, *parts[index + 1 :]])

    @cached_property
    def _lowered(self) -> list[str]:
        return [path.lower() for path in self._paths]

    @cached_property
    def _names(self) -> list[str]:
        """Those of folders, and of the files at the top."""
        return sorted({name for path in self._paths for name in path.split("/")[:-1] or [path]})

    @cached_property
    def _endings(self) -> list[str]:
        return sorted({path.rpartition(".")[2] for path in self._paths if "." in path.rpartition("/")[2]})


def _alternatives(pattern: str) -> Iterator[str]:
    """`*.{a,b}` is `*.a` and `*.b`."""
    pieces = [piece.split(",") for piece in re.split(r"\{([^{}]*)\}", pattern)]
    return map("".join, islice(product(*pieces), _MOST_ALTERNATIVES))
