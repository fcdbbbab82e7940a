"""A plugin's manifest or a marketplace, rewritten so that it names nothing that runs or that lies elsewhere."""

import json
import posixpath
from codecs import BOM_UTF8
from typing import Any

from ..parsing.data_files import mapping
from ..skills.manifest import PATH_KEYS, Manifest

_PLAIN = {
    *("$schema", "name", "version", "description", "author", "owner", "homepage", "repository", "license"),
    *("category", "keywords", "tags", "strict", "defaultEnabled", "dependencies", "policy", "userConfig"),
}
_FORM_ONLY = {*PATH_KEYS, "interface", "apps"}
_WITH_PATHS = {"skills", "commands", "source", "metadata"}
_PATHS = {"source", "path", "paths", "pluginRoot"}  # the keys inside those
_TEXTS = {"description", "content", "exclusive", "version"}
_ABSENT = "absent"


def harmless(manifest: Manifest) -> bytes:
    """What an agent would refuse stays something that it refuses, as far as that can be done without the files."""
    if not manifest.is_valid:
        return b"{"
    values = _plugin(manifest.values)
    if isinstance(entries := manifest.values.get("plugins"), list):
        values["plugins"] = [_plugin(mapping(entry)) for entry in entries]
    return (BOM_UTF8 if manifest.has_byte_order_mark else b"") + json.dumps(values).encode()


def _plugin(values: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in values.items():
        if key in _PLAIN:
            kept[key] = value
        elif key == "source" and isinstance(value, dict) and value.get("source") != "local":
            kept[key] = f"./{_ABSENT}"  # nothing is fetched
        elif key == "commands" and isinstance(value, dict) and "paths" not in value:
            kept[key] = {name: _confined(command) for name, command in value.items()}
        elif key in _WITH_PATHS:
            kept[key] = _confined(value)
        elif key in _FORM_ONLY:
            kept[key] = list(map(_emptied, value)) if isinstance(value, list) else _emptied(value)
        else:
            kept["otherKeys"] = True  # that an entry says more can decide whether it stands in for a manifest
    return kept


def _confined(value: object) -> object:
    """A path, or a list or a map with some."""
    if isinstance(value, dict):
        texts = {key: item for key, item in value.items() if key in _TEXTS}
        return texts | {key: _paths(item) for key, item in value.items() if key in _PATHS}
    return _paths(value)


def _paths(value: object) -> object:
    return list(map(_path, value)) if isinstance(value, list) else _path(value)


def _path(value: object) -> object:
    if not isinstance(value, str):
        return _emptied(value)
    if ":" in value or "\\" in value or posixpath.normpath(value).startswith(("/", "..", "~")):
        return f"{_start(value)}{_ABSENT}/../{_ABSENT}"
    return value


def _emptied(value: object) -> object:
    """Only its form is left: a path to nothing, or an empty map."""
    if isinstance(value, str):
        return _start(value) + _ABSENT + next((end for end in (".json", ".md") if value.endswith(end)), "")
    return type(value)() if isinstance(value, list | dict) else value


def _start(path: str) -> str:
    return "./" if path.startswith("./") else ""
