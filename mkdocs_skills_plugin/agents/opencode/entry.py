"""One file, as OpenCode reads it."""

import re
from dataclasses import replace
from typing import NamedTuple

from ...parsing.front_matter import Dialect, Reader, core_scalar
from ..javascript import DATE, trim
from ..place import Place
from ..rejection import missing, require_front_matter, require_yaml

# js-yaml 3 keeps YAML 1.1's numbers: binary, octal, base 60 and underscores.
_NUMBER = re.compile(
    r"(?!.*_\Z)(?:[-+]?(?:0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(?::[0-5]?[0-9])*"
    r"|(?:0|[1-9][0-9_]*)(?:\.[0-9_]*)?(?:[eE][-+]?[0-9]+)?|[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|\.(?:inf|Inf|INF))"
    rf"|\.[0-9_]+(?:[eE][-+]?[0-9]+)?|\.(?:nan|NaN|NAN)|{DATE})"
)


def _scalar(text: str) -> object:
    if _NUMBER.fullmatch(text):
        return 0.0  # only its not being text matters
    return text if isinstance(value := core_scalar(text), float) else value


def _repair(block: str) -> str:
    def as_block(match: re.Match[str]) -> str:
        value = trim(match[2])
        return f"{match[1]}: |-\n  {value}" if ":" in value and value[0] not in "'\"" else match[0]

    return re.sub(r"(?m)^([A-Za-z_][A-Za-z0-9_]*)[ \t]*:([^\r\n]*)", as_block, block)


_STRICT = Reader(
    r"---(?!-)[ \t]*(?:(?:ya?ml|json)[ \t]*)?\r?\n(.*?)(?:(?<=\n)\n?---|\Z)",
    Dialect(_scalar, merges=True, unindented=True, tabs_are_blank=True, rejects_oddities=True),
)
_REPAIRING = replace(_STRICT, repairs=(_repair,))


class Loaded(NamedTuple):
    place: Place
    name: str
    description: str | None


def load(file: Place) -> Loaded:
    data = file.read()
    may_repair = data.startswith((b"---\n", b"---\r\n")) and b"\n---" in data
    matter = (_REPAIRING if may_repair else _STRICT).read(file.text(), file.mount.tree.limits)
    require_front_matter(matter)
    require_yaml(matter)
    if not isinstance(matter.fields.get("name"), str):
        raise missing("name")
    if not isinstance(matter.fields.get("description", ""), str):
        raise missing("description")
    return Loaded(file, matter.fields["name"], matter.fields.get("description"))
