"""How an agent is started by `verify`, and where its listing is in the request that it sends."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .announcement import Announcement
from .place import Place

API_KEY = "dummy"
_LINE = re.compile(r"^(?:- (.*?)(?: \([^ ()]+\))?(?:: .*)?|.+)$", re.M)


class ScratchPaths(NamedTuple):
    """The throwaway folders of one run, and the stand-in for a model's API."""

    home: str
    repo: str
    url: str


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    environment: dict[str, str]
    stdin: str = ""
    files: Mapping[str, object] = field(default_factory=dict)  # in its home folder: text, or values to write as JSON
    needs_terminal: bool = False


class SentEntry(NamedTuple):
    name: str
    text: str


def line_entries(text: str) -> list[SentEntry]:
    return [SentEntry(match[1] or "", match[0]) for match in _LINE.finditer(text)]


@dataclass(frozen=True, kw_only=True)
class Driver:
    program: str
    launch: Callable[[ScratchPaths, Any], Launch]  # with the agent's options
    is_wanted: Callable[[str, Any], bool]  # by a request's path and body
    pattern: str  # the whole block in a string of the request; the group is what the repository decides
    entries: Callable[[str], list[SentEntry]] = line_entries
    # From the text, our prediction and the repository's path: the repository's part, and the names of the agent's own.
    without_bundled: Callable[[str, Announcement, str], tuple[str, list[str]]] = lambda text, *_: (text, [])
    budgeted: Collection[str] | None = None  # the agent's own skills that our budget counts, if it counts any
    beside_skill: Callable[[Place], Mapping[str, bytes]] = lambda skill: {}  # more files to copy, made harmless
