"""One file, as cast reads it."""

import re
from typing import Any, NamedTuple

from ...parsing.front_matter import Dialect, Reader
from ...parsing.yaml_nodes import UnresolvedAlias
from ..javascript import SPACE, head, length, trim
from ..place import Place
from ..rejection import Rejected, missing, require_yaml

_TEXTS = ("license", "argument-hint", "compatibility")
READER = Reader(r"---\n(.*?)(?<=[\n\r\u2028\u2029])---[ \t]*(?:\n|\Z)\n?", Dialect())


class Loaded(NamedTuple):
    place: Place
    name: str
    text: str
    is_cut: bool
    fields: dict[str, Any]


def load(file: Place, is_source: bool) -> Loaded:
    text = _quote_hint(file.read().decode("utf-8", "replace")).removeprefix("\ufeff").replace("\r\n", "\n")
    matter = READER.read(text, file.mount.tree.limits)
    if isinstance(matter.error, UnresolvedAlias):
        raise Rejected(
            "unresolved-alias", "A value that starts with `*` stops cast's whole loader.", "Quote the value."
        )
    require_yaml(matter)
    fields = matter.fields
    name = trim(fields["name"]) if _is_text(fields.get("name")) else file.parent.name
    if len(name) > 64 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        fix = "Use at most 64 of a-z and 0-9, with single hyphens between words."
        raise Rejected("invalid-name", f"`{name[:80]}` is not a name that cast allows.", fix, key="name")
    if _is_text(fields.get("description")):
        description = fields["description"]
    elif not (description := head(trim(re.split(f"\n[{SPACE}]*\n", trim(matter.body), maxsplit=1)[0]), 1024)):
        raise missing("description")
    _require_fields(fields)
    for key, most, value in (
        ("description", 1024, description),
        ("compatibility", 500, fields.get("compatibility", "")),
    ):
        if length(value) > most and not is_source:
            raise Rejected("too-long", f"`{key}` is over {most:,} characters.", "Shorten it.", key=key)
    when = fields.get("when_to_use")
    listed = head(description, 1024) + (f" — {when}" if isinstance(when, str) and when else "")
    return Loaded(file, name, listed, length(description) > 1024, fields)


def _quote_hint(text: str) -> str:
    """Done before parsing, not after an error, so `[file]` is text too."""
    end = text.find("\n---", 4)
    hint = re.search(r"(?m)^argument-hint:[ \t]*(\[[^\r\n]*\])[ \t]*\r?$", text[: max(end, 0)])
    if not hint or not text.startswith("---"):
        return text
    value = hint[1].replace("\\", "\\\\").replace('"', '\\"')
    return f'{text[: hint.start()]}argument-hint: "{value}"{text[hint.end(1) :]}'


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(trim(value))


def _require_fields(fields: dict[str, Any]) -> None:
    for key, value in fields.items():
        is_list = isinstance(value, list) and all(map(_is_text, value))
        if key in _TEXTS and not _is_text(value):
            wanted = "text that is not blank"
        elif (key in ("allowed-tools", "disallowed-tools") and not (is_list or _is_text(value))) or (
            key == "paths" and not (is_list or isinstance(value, str))
        ):
            wanted = "text, or a list of texts"
        elif key == "metadata" and not (isinstance(value, dict) and all(isinstance(v, str) for v in value.values())):
            wanted = "a map in which every value is text"
        else:
            continue
        fix = f"Quote numbers and flatten lists in `{key}`, or remove it."
        raise Rejected(
            "invalid-field", f"`{key}` must be {wanted}.", fix, key=key, needs=str if key in _TEXTS else None
        )
