"""An agent's settings file, with only the keys that we model."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from ..agents import Place
from ..agents.agent import SettingsFile
from ..parsing.data_files import Syntax, mapping, read_data, strings
from ..tree import tidy

_FOLDER_KEYS = ("paths", "skillDirectories")


def modelled_only(settings: SettingsFile, file: Place, plugin_ids: Sequence[str]) -> bytes:
    """Only these plugins can be switched on. A file that does not parse stays one that does not."""
    if (values := read_data(file.mount.tree, file.path, settings.syntax)) is None:
        return b"{"
    if isinstance(values.get("skills"), list) and "skills.paths" in settings.modelled:  # a short form
        values["skills"] = {"paths": values["skills"]}
    wanted = [tuple(dotted.split(".")) for dotted in settings.modelled]
    for plugin in plugin_ids if settings.plugin_switch else ():
        wanted.append(tuple(plugin if key == "*" else key for key in settings.plugin_switch))
    kept = {keys: value for keys in wanted for value in _picked(keys, values)}
    if settings.syntax is Syntax.TOML:
        lines = (
            f"{'.'.join(map(json.dumps, keys))} = {json.dumps(value, default=str)}\n" for keys, value in kept.items()
        )
        return "".join(lines).encode()
    nested: dict[str, Any] = {}
    for (*tables, key), value in kept.items():
        reduce(lambda holder, table: holder.setdefault(table, {}), tables, nested)[key] = value
    mark = BOM_UTF8 if file.read().startswith(BOM_UTF8) else b""  # some agents refuse it
    return mark + json.dumps(nested).encode()


def _picked(keys: Sequence[str], values: dict[str, Any]) -> Iterator[Any]:
    """The value, if there is one that reaches nothing outside the repository."""
    *tables, key = keys
    holder = reduce(lambda holder, table: mapping(holder.get(table)), tables, values)
    is_filled_in = re.search("{(file|env):", json.dumps(holder.get(key), default=str))  # by the agent
    if key not in holder or is_filled_in:
        return
    if key in _FOLDER_KEYS:
        yield [path for path in strings(holder[key]) if not tidy(path).startswith(("/", "..", "~"))]
    else:
        yield holder[key]
