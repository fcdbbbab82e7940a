"""Every file that looks like a skill, whether or not any agent would find it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..limits import OverLimit
from ..text import decode
from ..tree import Mode, Tree, basename, join, parent
from .document import FENCE

SKILL_FILE = "SKILL.md"
COMMANDS = ".claude/commands"
SKILL_FOLDERS = (
    *(".claude/skills", ".agents/skills", "_agents/skills", ".cast/skills", ".codex/skills", ".gemini/skills"),
    *(".opencode/skills", ".opencode/skill"),
)
HOMES = frozenset(map(parent, SKILL_FOLDERS))
_VENDORED = re.compile(r"(?!.*(skill|plugin))^(.*/)?(third[-_]?party|vendor|external|extern|deps)/", re.I)
_IN_AGENT_FOLDER = re.compile(rf"(?:^|/)({'|'.join(map(re.escape, (*SKILL_FOLDERS, COMMANDS)))})/")


@dataclass(frozen=True, slots=True)
class Lookalike:
    path: str  # the real one
    routes: tuple[str, ...]  # the paths under which it looks like a skill, those in agents' folders first
    kind: Literal["skill", "command"]

    @property
    def entrance(self) -> str:
        """The path that names it: its own, unless only a link makes it look like a skill."""
        return self.path if self.path in self.routes else self.routes[0]


def is_skill_file(path: str) -> bool:
    return basename(path).lower() == "skill.md"


def split_at_agent_folder(path: str) -> tuple[str, str, str] | None:
    """`a/.claude/skills/x/SKILL.md` is `a`, `.claude/skills` and `x/SKILL.md`."""
    match = _IN_AGENT_FOLDER.search(path)
    return (path[: match.start()], match[1], path[match.end() :]) if match else None


def agent_folders(tree: Tree) -> list[str]:
    """The folders that agents read, at any depth. A broken link in the place of one counts."""
    homes = [join(folder, name) for folder, names in tree.folders.items() for name in HOMES.intersection(names)]
    return sorted(
        path
        for home in homes
        for folder in (*SKILL_FOLDERS, COMMANDS)
        if parent(folder) == basename(home) and basename(folder) in tree.names(home)
        for path in [join(home, basename(folder))]
    )


def candidates(tree: Tree) -> list[Lookalike]:
    """Found by names alone, so a remote's files need not be fetched yet."""
    routes: dict[str, dict[str, None]] = {}
    for route in _routes(tree):
        routes.setdefault(tree.resolve(route) or tree.own_path(route), {})[route] = None
    return [
        Lookalike(path, tuple(ways), "command" if all(map(_is_command, ways)) else "skill")
        for path, ways in sorted(routes.items())
    ]


def lookalikes(tree: Tree) -> list[Lookalike]:
    return [
        one
        for one in candidates(tree)
        if any(is_skill_file(route) or _is_command(route) for route in one.routes) or _has_front_matter(tree, one.path)
    ]


def unreadable_places(tree: Tree) -> Iterator[tuple[str, str]]:
    """Submodules and broken links where skills could be: a path, and a sentence."""
    for path, node in tree.nodes.items():
        if node.mode in (Mode.FILE, Mode.EXECUTABLE) or is_skill_file(path):
            continue
        parts = split_at_agent_folder(path + "/")
        is_agents = basename(path) in HOMES or (parts is not None and parts[2].count("/") < 2)
        if node.mode == Mode.SUBMODULE and not _VENDORED.search(path):
            yield path, "is a submodule, so any skills in it are not read. Add its repository as a source."
        elif node.mode == Mode.LINK and is_agents:
            if (real := tree.resolve(path)) is None:
                yield (
                    path,
                    "is a link that leads nowhere or out of the repository, so any skills behind it are not read.",
                )
            elif real in tree.nodes and not tree.file(real):
                yield path, "is a link to a submodule, so any skills in it are not read. Add it as a source."


def _routes(tree: Tree) -> Iterator[str]:
    for folder in agent_folders(tree):
        is_commands = folder.endswith(COMMANDS)
        for path in tree.walk(folder):
            is_loose = path.lower().endswith(".md") and (is_commands or parent(path) == folder)
            if (is_skill_file(path) or is_loose) and _is_file_or_broken(tree, path):
                yield path
    yield from (path for path in tree.nodes if is_skill_file(path) and _is_file_or_broken(tree, path))


def _is_file_or_broken(tree: Tree, path: str) -> bool:
    return bool(tree.file(path)) or tree.resolve(path) is None


def _is_command(route: str) -> bool:
    parts = split_at_agent_folder(route)
    return parts is not None and parts[1] == COMMANDS


def _has_front_matter(tree: Tree, path: str) -> bool:
    try:
        return bool(tree.file(path) and FENCE.match(decode(tree.read(path))))
    except OverLimit:
        return True  # it may have, and nothing is dropped silently
