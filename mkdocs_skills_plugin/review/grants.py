"""What an agent's settings file runs, approves or brings in, as single statements that can be compared."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..agents.agent import SettingsFile
from ..parsing.data_files import Syntax, mapping, read_data
from ..tree import Tree

_ORDERED = ("args", "command", "notify")  # lists that are one command line
_MOST_KEYS = 8
_MAY_RESTRICT = re.compile(r"deny|\bask\b|disable|exclude|sandbox|approval", re.I)


class Grant(NamedTuple):
    keys: tuple[str, ...]
    value: str  # as JSON; of a list, one item

    def __str__(self) -> str:
        return f"{'.'.join(self.keys)}: {self.value}"

    @property
    def is_rule(self) -> bool:
        """It says what is permitted, so a path in it is not run."""
        return any(key.startswith(("permission", "sandbox")) for key in self.keys)

    @property
    def surely_restricts(self) -> bool:
        """So adding it gives no reach."""
        if self.is_rule:
            return self.keys[-1] in ("deny", "ask") or self.value in ('"deny"', '"ask"')
        return self.value == "false" and self.keys[0].startswith("enable")

    @property
    def may_restrict(self) -> bool:
        """So dropping it may give reach."""
        is_off = self.value == "false" and not self.keys[0].startswith("enable")
        return is_off or self.surely_restricts or bool(_MAY_RESTRICT.search(" ".join(self.keys)))


def grants_in(tree: Tree, path: str, declared: Sequence[SettingsFile]) -> list[Grant] | None:
    """None if the file cannot be read. A slip that an agent may forgive must not hide the rest."""
    grants: list[Grant] = []
    for file in declared:
        values = read_data(tree, path, file.syntax if file.syntax is Syntax.TOML else Syntax.LENIENT_JSON)
        if values is None:
            return None
        for keys in (tuple(key.split(".")) for key in file.reach):
            value: object = values
            for key in keys:
                value = mapping(value).get(key)
            grants += flattened(keys, value)
    return list(dict.fromkeys(grants))


def flattened(keys: tuple[str, ...], value: object) -> Iterator[Grant]:
    if isinstance(value, dict) and len(keys) < _MOST_KEYS:
        for key, inner in value.items():
            yield from flattened((*keys, key), inner)
    elif value is not None:
        items = value if isinstance(value, list) and keys[-1] not in _ORDERED else [value]
        yield from (Grant(keys, json.dumps(item, ensure_ascii=False, sort_keys=True, default=str)) for item in items)
