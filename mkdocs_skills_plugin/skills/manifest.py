"""The JSON file of a plugin or of a marketplace."""

import json
import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..limits import OverLimit
from ..parsing.data_files import Syntax, read_data
from ..tree import Tree

Keys = tuple[str | int, ...]
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{},\n]')


class JsonError(NamedTuple):
    message: str
    line: int = 1


@dataclass(frozen=True, eq=False)
class Manifest:
    path: str
    values: dict[str, Any]  # what its author meant, even with a comment or a final comma in it
    text: str
    error: JsonError | None  # why it is not strict JSON, which is all that agents take
    has_byte_order_mark: bool = False

    @property
    def is_valid(self) -> bool:
        return self.error is None

    def line_of(self, *keys: str | int) -> int:
        """Where the value under these keys and indexes starts or, if there is none, what would hold it."""
        return next((self._lines[keys[:end]] for end in range(len(keys), 0, -1) if keys[:end] in self._lines), 1)

    @cached_property
    def _lines(self) -> dict[Keys, int]:
        lines: dict[Keys, int] = {}
        keys: list[str | int] = []  # in a map, empty until the next key is read
        line = 1
        for token in _TOKEN.findall(self.text):
            if token == "\n":
                line += 1
            elif token in "]}":
                del keys[-1:]
            elif token == "," and keys:
                keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else ""
            else:
                if keys[-1:] == [""]:
                    keys[-1] = token.strip('"')
                if len(keys) <= 5:  # no deeper key is asked for
                    lines.setdefault(tuple(keys), line)
                if token in "[{":
                    keys.append(0 if token == "[" else "")
        return lines


def read_manifest(tree: Tree, path: str) -> Manifest:
    try:
        data = tree.read(path)
    except OverLimit as error:
        return Manifest(path, {}, "", JsonError(str(error)))
    text = data.decode("utf-8-sig", "replace")
    values = read_data(tree, path, Syntax.LENIENT_JSON) or {}
    return Manifest(path, values, text, _error(text), data.startswith(BOM_UTF8))


def _error(text: str) -> JsonError | None:
    try:
        return None if isinstance(json.loads(text), dict) else JsonError("It holds no keys between `{` and `}`")
    except json.JSONDecodeError as error:
        before = text[: error.pos].rstrip()
        if text[error.pos : error.pos + 1] in ("]", "}") and before.endswith(","):
            return JsonError("A comma follows the last item", before.count("\n") + 1)
        return JsonError("It has a comment" if text.startswith(("//", "/*"), error.pos) else error.msg, error.lineno)
    except (ValueError, RecursionError):
        return JsonError("It is nested too deeply, or has a number that is too long")
