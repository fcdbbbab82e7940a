"""One file, as Gemini CLI reads it."""

import re
from typing import NamedTuple

from ...parsing.front_matter import Dialect, Reader, core_scalar
from ..javascript import DATE, trim
from ..place import Place
from ..rejection import Rejected, missing, require_front_matter

_NOT_TEXT = re.compile(rf"{DATE}|[-+]?0b[01]+")
_KEY = re.compile(r"(\s*)(name|description)\s*:(.*)", re.I | re.S)
READER = Reader(
    r"---[ \t]*\r?\n(.*?\n)(?:\r?\n)?---[ \t]*(?:\r?\n|\Z)",
    Dialect(
        lambda text: None if _NOT_TEXT.fullmatch(text) else core_scalar(text),
        merges=True,
        unindented=True,
        rejects_oddities=True,
    ),
)


class Loaded(NamedTuple):
    place: Place
    name: str
    description: str


def load(file: Place) -> Loaded:
    text = file.text()
    if "\0" in text[:8]:
        raise Rejected(
            "encoding", "The file looks like UTF-16, which Gemini CLI may read.", "Save it as UTF-8.", uncertain=True
        )
    matter = READER.read(text, file.mount.tree.limits)
    require_front_matter(matter)
    fields = matter.fields
    if not all(isinstance(fields.get(key), str) for key in ("name", "description")):
        fields = _by_line(matter.block or "")
    for key in ("name", "description"):
        if key not in fields:
            raise missing(key)
    return Loaded(file, re.sub(r'[:\\/<>*?"|]', "-", fields["name"]), fields["description"])


def _by_line(block: str) -> dict[str, str]:
    """What Gemini CLI falls back on when YAML does not give it two strings."""
    parts: dict[str, list[str]] = {}
    indent = None  # that of a description which may go on
    for line in re.split(r"\r?\n", block):
        other = re.match(r"(\s*)[A-Za-z0-9_-]+\s*:", line)
        if match := _KEY.fullmatch(line):
            key, value = match[2].lower(), trim(match[3])
            indent = len(match[1]) if key == "description" else None
            parts[key] = [] if indent is not None and re.fullmatch("([|>][+-]?)?", value) else [value]
        elif indent is None or trim(line)[:1] in ("", "#") or (other and len(other[1]) <= indent):
            indent = None
        else:
            parts["description"].append(trim(line))
    return {key: re.sub(r"""^(["'])(.*)\1\Z""", r"\2", " ".join(words), flags=re.S) for key, words in parts.items()}
