"""The files that Claude Code finds, in the order in which it lists them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...settings import tidy
from ...skills.lookalikes import SKILL_FILE, is_skill_file
from ...skills.manifests import read_json, strings
from ...tree import is_within
from ..javascript import locale_key
from ..place import Place


class Found(NamedTuple):
    place: Place
    name: str  # empty: the front matter's
    is_command: bool = False
    plugin: str = ""
    subtree: str = ""  # set for one that arrives later


def discover(homes: Sequence[Place], plugins: Sequence[Place]) -> list[Found]:
    """`homes` are the `.claude` folders, the strongest first. Of two paths to one file, the first counts."""
    found = [Found(file, file.parent.name) for home in homes for file in _skills(home / "skills")]
    found += sorted(
        (one for home in homes for one in _commands(home / "commands")), key=lambda one: locale_key(one.name)
    )
    for_plugins = [one for plugin in plugins for one in _plugin(plugin)]
    found += sorted(for_plugins, key=lambda one: not one.is_command)
    first: dict[Place, Found] = {}
    for one in found:
        first.setdefault(one.place.real, one)
    return list(first.values())


def nested(cwd: Place) -> Iterator[Found]:
    for lookalike in cwd.mount.lookalikes:
        for route in lookalike.routes:
            match = re.fullmatch(rf"(.+)/\.claude/skills/([^/]+)/{SKILL_FILE}", route, re.S)
            if match and match[1] != cwd.path and is_within(match[1], cwd.path) and cwd.mount.tree.file(route):
                yield Found(Place(cwd.mount, route), match[2], subtree=match[1])


def _skills(folder: Place) -> list[Place]:
    return sorted(folder.skills(), key=lambda file: locale_key(file.parent.name))


def _commands(root: Place, plugin: str = "") -> Iterator[Found]:
    for folder in root.below(lambda folder: folder.name != "node_modules"):
        files = [child for child in folder.children() if child.name.endswith(".md") and child.is_file()]
        own = [file for file in files if is_skill_file(file.path)][:1]
        for file in own or files:
            name = (folder.relative_to(root) or root.name) if own else file.relative_to(root)[:-3]
            yield Found(file, name.replace("/", ":"), True, plugin)


def _plugin(folder: Place) -> Iterator[Found]:
    manifest = read_json(folder.mount.tree, (folder / ".claude-plugin/plugin.json").path) or {}
    plugin = "".join(strings(manifest.get("name"))) or folder.name
    yield from sorted(_commands(folder / "commands", plugin), key=lambda one: locale_key(one.name))
    files = _skills(folder / "skills")
    for path in map(tidy, strings(manifest.get("skills"))):
        if not path.startswith(("/", "..")):
            files += [file] if (file := folder / path / SKILL_FILE).is_file() else _skills(folder / path)
    yield from (Found(file, re.sub(r"[^A-Za-z0-9_-]", "-", file.parent.name), plugin=plugin) for file in files)
    if not (folder / "skills").is_folder() and not files and (folder / SKILL_FILE).is_file():
        yield Found(folder / SKILL_FILE, "", plugin=plugin)
