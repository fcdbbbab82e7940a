"""The files that Claude Code finds, in the order in which it lists them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...parsing.data_files import strings
from ...skills.lookalikes import SKILL_FILE, is_skill_file
from ...skills.manifest import Manifest
from ...tree import is_within, tidy
from ..javascript import locale_key
from ..place import Place

MANIFEST = ".claude-plugin/plugin.json"


class Found(NamedTuple):
    place: Place
    name: str  # empty: the front matter's
    is_command: bool = False
    plugin: str = ""
    subtree: str = ""  # set for one that arrives later
    fault: str = ""  # why its plugin does not load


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


def _commands(root: Place) -> Iterator[Found]:
    for folder in root.below(lambda folder: folder.name != "node_modules"):
        files = [child for child in folder.children() if child.name[1:].endswith(".md") and child.is_file()]
        own = [file for file in files if is_skill_file(file.path)][:1]
        for file in own or files:
            name = (folder.relative_to(root) or root.name) if own else file.relative_to(root)[:-3]
            yield Found(file, name.replace("/", ":"), True)


def plugin_name(name: str) -> str:
    """What a plugin makes of a skill's name."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _plugin(folder: Place) -> Iterator[Found]:
    file = folder.mount.plugins.at(folder.path).manifests.get(MANIFEST)
    manifest = file.values if file and file.is_valid else {}
    fault = _fault(file) if file else ""
    plugin = "".join(strings(manifest.get("name"))) or folder.name
    found: list[Found] = []
    for place in _inside(folder, manifest.get("commands", "commands")):
        if place.is_file() and place.name.endswith(".md"):
            found.append(Found(place, place.name[:-3], True))
        found += sorted(_commands(place), key=lambda one: (one.place.parent != place, locale_key(one.place.path)))
    roots = [folder / "skills", *_inside(folder, manifest.get("skills"))]
    for root in roots:
        if (root / SKILL_FILE).is_file():
            found.append(Found(root / SKILL_FILE, ""))
        else:
            found += (Found(file, plugin_name(file.parent.name)) for file in _skills(root))
    if not any(root.is_folder() for root in roots) and (folder / SKILL_FILE).is_file():
        found.append(Found(folder / SKILL_FILE, ""))
    return (one._replace(plugin=plugin, fault=fault) for one in found)


def _inside(folder: Place, paths: object) -> list[Place]:
    return [folder / path for path in map(tidy, strings(paths)) if not path.startswith(("/", ".."))]


def _fault(file: Manifest) -> str:
    manifest = file.values
    if not file.is_valid:
        return "its manifest is not valid JSON"
    if not isinstance(name := manifest.get("name"), str) or not name or " " in name:
        return "its manifest needs a `name` without spaces"
    paths = strings(manifest.get("skills")) + strings(manifest.get("commands"))
    return "" if all(f"{path}/".startswith("./") for path in paths) else "a path in its manifest must start with `./`"
