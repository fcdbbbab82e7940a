"""Gemini CLI."""

import re
from typing import NamedTuple

from ...parsing.data_files import Syntax, mapping, read_data, strings
from ...parsing.front_matter import Dialect, Reader, core_scalar
from ...skills.lookalikes import SKILL_FILE
from .. import xml_listing
from ..announcement import Announcement, Meter
from ..javascript import DATE, string, trim
from ..options import AgentOptions
from ..place import Place
from ..verdicts import Rejected, Verdict, announced, hidden, load_each, missing, require_front_matter, shadowed
from ..workspace import Workspace

SETTINGS = ".gemini/settings.json"
STABLE_UP_TO = 64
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


class GeminiOptions(AgentOptions, frozen=True):
    cwd: str = "."
    trusted: bool = True


class Loaded(NamedTuple):
    place: Place
    name: str
    description: str


def listing(workspace: Workspace, options: GeminiOptions) -> Announcement:
    cwd = workspace.working_folder(options.cwd)
    roots = [cwd / ".gemini/skills", cwd / ".agents/skills"]
    verdicts: list[Verdict] = []
    skills = load_each((file for root in roots for file in _files(root)), _load, verdicts)
    winners = {skill.name: skill for skill in skills}  # the last one wins, in the first one's position
    verdicts += (
        shadowed(skill.place, skill.name, winners[skill.name].place, len(skills) > STABLE_UP_TO)
        for skill in skills
        if winners[skill.name].place.real != skill.place.real
    )
    values = read_data(cwd.mount.tree, file.path, Syntax.COMMENTED_JSON) if (file := cwd / SETTINGS).is_file() else {}
    settings = mapping((values or {}).get("skills"))
    disabled = {name.lower() for name in strings(settings.get("disabled"))}
    listed = []
    for file, name, description in winners.values():
        if name.lower() in disabled:
            verdicts.append(hidden(file, name, "settings", f"`skills.disabled` in `{SETTINGS}` names it."))
        else:
            line = re.sub("\n{3,}", "\n\n", xml_listing.entry(name, description, file.absolute))
            listed.append(announced(file, name, line, uncertain=len(skills) > STABLE_UP_TO))
    text = xml_listing.block(verdict.line for verdict in listed)
    notes = [f"With more than {STABLE_UP_TO} skills, the order can vary from run to run."] * (
        len(skills) > STABLE_UP_TO
    )
    result = Announcement(text, listed + verdicts, Meter(len(text), None, "characters"), roots, notes)
    if not options.trusted:
        return result.switched_off(
            "untrusted", "No repository skill loads in a folder that is not trusted.", "Trust it."
        )
    if values is None:
        return result.switched_off(
            "invalid-settings", f"`{SETTINGS}` cannot be read, so Gemini CLI does not start.", "Mend it.", True
        )
    if string(settings.get("enabled")) == "false":
        return result.switched_off("settings", f"`{SETTINGS}` turns skills off.", "Remove `skills.enabled: false`.")
    return result


def _files(root: Place) -> list[Place]:
    files = [file for file in root.skills()[::-1] if file.parent.name[0] != "." and file.parent.name != "node_modules"]
    return [root / SKILL_FILE, *files] if (root / SKILL_FILE).is_file() else files


def _load(file: Place) -> Loaded:
    text = file.text()
    if "\0" in text[:8]:
        raise Rejected("encoding", "The file looks like UTF-16, which Gemini CLI may read.", "Save it as UTF-8.", True)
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
