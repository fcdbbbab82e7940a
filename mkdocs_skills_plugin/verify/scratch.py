"""A scratch repository with the skills and the settings that we model, and nothing that an agent would start."""

import json
import posixpath
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from ..agents import Agent, Mount
from ..agents.agent import SettingsFile
from ..agents.place import Place
from ..limits import OverLimit
from ..parsing.data_files import Syntax, mapping, read_data, strings
from ..skills.lookalikes import is_skill_file
from ..sources.git import Git
from ..tree import Tree, ancestors, basename, join, parent, tidy

_MANIFEST_KEYS: tuple[str, ...] = ("name", "skills", "commands")
_SUBAGENTS = ("agent", "agents", "mode", "modes")  # Markdown files that configure an agent


def copy_skills(mount: Mount, agent: Agent, repo: Path, cwd: str, homes: list[str]) -> None:
    """`homes` are the folders that options name, such as plugins: their commands count too."""
    tree = mount.tree
    repo.mkdir()
    Git(repo, GIT_DIR=str(repo / ".git")).run("init", "--quiet", "--template=")
    routes = [route for lookalike in mount.lookalikes for route in lookalike.routes]
    for home in homes:
        for commands in [join(home, "commands"), *mount.plugins.at(home).paths("commands")]:
            routes += (
                path
                for path in [commands, *tree.walk(commands)]
                if path.endswith(".md") and ".." not in path.split("/")
            )
    for route in routes:
        _copy(tree, repo, route)
        extras = agent.driver.beside_skill(mount.root / route) if agent.driver and is_skill_file(route) else {}
        for path, data in ((join(parent(route), name), data) for name, data in extras.items()):
            _write(_place(tree, repo, parent(path)) / basename(path), data)
    for path in tree.nodes:  # a second link to a folder is on no route
        if mount.layout.split(path + "/") and tree.is_folder(path):
            _place(tree, repo, path)
    above = dict.fromkeys(folder for route in [*routes, *homes] for folder in ancestors(tree.resolve(route) or ""))
    modelled = [file for file in agent.settings if file.modelled]
    settings = {
        join(folder, file): SettingsFile(file, _MANIFEST_KEYS) for folder in above for file in mount.layout.manifests
    }
    settings |= {join(folder, file.path): file for folder in ancestors(cwd) for file in modelled}
    settings |= {join(home, basename(file.path)): file for home in homes for file in modelled}
    for path, file in settings.items():
        with suppress(OverLimit):
            if tree.file(path):
                _write(_place(tree, repo, parent(path)) / basename(path), _only(file, mount.root / path))
    for holder in [*(join(folder, home) for folder in ancestors(cwd) for home in mount.layout.homes), *homes]:
        for unsafe in (repo / holder / name for name in _SUBAGENTS):
            unsafe.unlink() if unsafe.is_symlink() else shutil.rmtree(unsafe, ignore_errors=True)


def _copy(tree: Tree, repo: Path, route: str) -> None:
    """A link can make any file look like a skill, so only one with a skill file's own ending keeps its place."""
    real = tree.resolve(route)
    if real is None or not tree.file(route):
        return
    with suppress(OverLimit):
        file = _place(tree, repo, parent(route)) / basename(route)
        target = repo / (real if real.lower().endswith(".md") else f".linked/{tree.digest(real)}")
        _write(target, tree.read(real))
        if file != target and not file.is_symlink():
            file.symlink_to(posixpath.relpath(target, file.parent))


def _place(tree: Tree, repo: Path, folder: str) -> Path:
    """Make a folder, and the links on the way to it. Each leads straight to its target, inside the repository."""
    for step in reversed(list(ancestors(folder))):
        real, own = repo / (tree.resolve(step) or ""), repo / tree.own_path(step)
        real.mkdir(parents=True, exist_ok=True)
        if own != real and not own.is_symlink():
            own.symlink_to(posixpath.relpath(real, own.parent))
    return real


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _only(settings: SettingsFile, file: Place) -> bytes:
    """A settings file with only these dotted keys. One that does not parse stays one that does not."""
    keys = settings.modelled
    if (values := read_data(file.mount.tree, file.path, settings.syntax)) is None:
        return b"{"
    if isinstance(values.get("skills"), list) and "skills.paths" in keys:  # a short form
        values["skills"] = {"paths": values["skills"]}
    kept = {dotted: value for dotted in keys for value in _picked(dotted, values)}
    if settings.syntax is Syntax.TOML:
        return "".join(f"{key} = {json.dumps(value, default=str)}\n" for key, value in kept.items()).encode()
    nested: dict[str, Any] = {}
    for dotted, value in kept.items():
        *tables, key = dotted.split(".")
        reduce(lambda holder, table: holder.setdefault(table, {}), tables, nested)[key] = value
    return BOM_UTF8 * file.read().startswith(BOM_UTF8) + json.dumps(nested).encode()  # some agents refuse the mark


def _picked(dotted: str, values: dict[str, Any]) -> Iterator[Any]:
    """The key's value, if it has one that reaches nothing outside the repository."""
    *tables, key = dotted.split(".")
    holder = reduce(lambda holder, table: mapping(holder.get(table)), tables, values)
    if key not in holder or re.search(
        "{(file|env):", json.dumps(holder[key], default=str)
    ):  # an agent may fill those in
        return
    if key in ("paths", "skills", "commands"):
        yield [path for path in strings(holder[key]) if not tidy(path).startswith(("/", "..", "~"))]
    else:
        yield holder[key]
