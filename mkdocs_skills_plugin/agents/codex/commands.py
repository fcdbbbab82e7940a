"""Codex has no commands. When it installs a plugin, it makes a skill of each one that is plain enough."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...limits import OverLimit
from ...parsing.front_matter import Dialect, Reader
from ..javascript import string
from ..place import Place
from ..verdicts import Status, Verdict

MOST_BYTES, MOST_NAME = 4000, 64
_FRAME_BYTES = 134  # of Codex's own text around the names, the description and the body
_READER = Reader(r"---\r?\n(.*?)\r?\n---(?:\r?\n|\Z)", Dialect(unindented=True))
_TEMPLATES = {
    "an argument such as `$ARGUMENTS` or `$1`": r"\$ARGUMENTS|\$[0-9]",
    "an inline command, or an exclamation mark before a backtick": r"! ?`",
    "a word that starts with `@`": r"(?<!\S)@\S",
}


class Command(NamedTuple):
    place: Place
    name: str  # of the skill
    description: str


class _Dropped(Exception):
    """Its argument says why."""


def migrate(places: list[Place], verdicts: list[Verdict]) -> list[Command]:
    """Each place is a command or a folder of them. One that is dropped is added to the verdicts."""
    commands = []
    for file, name in dict.fromkeys(pair for place in places for pair in _files(place)):
        try:
            commands.append(_command(file, name))
        except (_Dropped, OverLimit) as why:
            verdicts.append(not_migrated(file, str(why).rstrip(".")))
    uses = Counter(command.name for command in commands)
    clashing = (command for command in commands if uses[command.name] > 1)
    verdicts += (not_migrated(one.place, f"another would be named `{one.name}` too") for one in clashing)
    return [command for command in commands if uses[command.name] == 1]


def not_migrated(file: Place, why: str) -> Verdict:
    message = f"Codex makes no skill of this command: {why}."
    return Verdict(file, Status.IGNORED, "not-migrated", message, "To offer it in Codex, write it as a skill.")


def _files(place: Place) -> Iterator[tuple[Place, str]]:
    top = place.parent if place.is_file() else place
    files = [place] if place.is_file() else [file for folder in place.below() for file in folder.children()]
    for file in files:
        if file.name[1:].endswith(".md") and file.is_file() and file.real == file:
            yield file, file.relative_to(top)[:-3].replace("/", "-")


def _command(file: Place, source_name: str) -> Command:
    if file.name == "README.md":
        raise _Dropped("it is a README")
    matter = _READER.read(file.read().decode(errors="replace"), file.mount.tree.limits)
    if matter.error:
        raise _Dropped(f"its front matter is not strict YAML (line {matter.error.line + 2})")
    written = matter.fields.get("description")
    if not isinstance(written, str | bool | float) or not (description := string(written).strip()):
        raise _Dropped("it finds no `description` in front matter on the first line")
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"source-command-{source_name}").strip("-").lower()
    if len(name) > MOST_NAME:
        raise _Dropped(f"the skill's name would be over {MOST_NAME} characters")
    body = matter.body.strip()
    for what, pattern in _TEMPLATES.items():
        if re.search(pattern, body):
            raise _Dropped(f"it has {what}")
    if "{{" in body and "}}" in body:
        raise _Dropped("it has `{{` and `}}`")
    parts = (name, name, source_name, json.dumps(description, ensure_ascii=False)[1:-1], body)
    if (size := _FRAME_BYTES + len("".join(parts).encode(errors="replace"))) > MOST_BYTES:
        raise _Dropped(f"the skill would take {size:,} bytes, and the most is {MOST_BYTES:,}")
    return Command(file, name, description)
