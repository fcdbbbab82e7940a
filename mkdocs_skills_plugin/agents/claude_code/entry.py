"""One file, as Claude Code reads it."""

import re
from dataclasses import dataclass
from functools import cache

import regex

from ...limits import Limits, OverLimit
from ...skills.findings import Finding, Severity
from ...skills.front_matter import Dialect, Reader
from ...skills.manifests import strings
from ...skills.yaml_nodes import YamlError, parse
from ...text import FLAG, encodable, one_line
from ..javascript import SPACE, head, is_yes, length, string, trim
from ..verdicts import Rejected
from .discovery import Found

MOST_BYTES = 1_000_000
_ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_INVISIBLE = (
    r"[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Cs}\p{Zl}\p{Zp}\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f"
    r"\uffa0\U0001107f\U00016fe4\U000e0100-\U000e01ef]"
)
_EMOJI = r"(?:[\p{Emoji}--\p{Emoji_Presentation}--\p{ASCII}]\ufe0f|\p{Extended_Pictographic}\p{Emoji_Modifier}?)"
_KEPT = (
    rf"{FLAG}|[#*0-9]\ufe0f\u20e3|{_EMOJI}(?:\u200d{_EMOJI})*"
    r"|(?<=[\p{Arabic}\p{Devanagari}])[\u200c\u200d](?=[\p{Arabic}\p{Devanagari}])"
)


def _repair(block: str) -> str:
    def quoted(match: re.Match[str]) -> str:
        value = match[2]
        is_quoted = value[0] == value[-1] and value[0] in "'\""
        if is_quoted or _is_list(value) or not re.search(r"[{}\[\]*&#!|>%@`]|: ", value):
            return match[0]
        return match[1] + ': "' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'

    block = re.sub(r"(?m)^([A-Za-z_-]+):[^\S\r\n]+([^\r\n]+)", quoted, block)
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), block)


def _is_list(value: str) -> bool:
    try:
        return value[0] + value[-1] == "[]" and parse(value, Limits()).root is not None
    except (YamlError, OverLimit):
        return False


# The closing dashes need not start a line.
READER = Reader(r"---(?>\s*\n)(.*?)---\s*", Dialect(may_repeat=lambda key: True, merges=True), _repair)


@dataclass(frozen=True, slots=True)
class Entry:
    found: Found
    name: str
    declared: str  # the front matter's name
    text: str
    is_cut: bool
    is_described: bool
    is_manual: bool
    is_typeable: bool
    paths: list[str]
    findings: tuple[Finding, ...]


def load(found: Found, most_characters: int) -> Entry:
    file = found.place
    if file.mount.tree.size(file.path) > MOST_BYTES:
        raise Rejected("too-large", f"The file is over {MOST_BYTES:,} bytes.", "Move the detail into reference files.")
    matter = READER.read(file.text(), file.mount.tree.limits)
    fields = matter.fields
    declared = string(fields["name"]) if fields.get("name") is not None else ""
    name = found.name or declared or file.parent.name
    if not found.plugin:
        _require_name(name, "" if found.is_command else declared)
    written = fields.get("description")
    description = trim(string(written)) if isinstance(written, str | bool | float) else ""
    when = "" if fields.get("when_to_use") is None else string(fields["when_to_use"])
    text = description or _first_line(matter.body) or ("Custom command" if found.is_command else "Skill")
    text = sanitise(f"{text} - {when}" if when else text)
    is_cut = length(text) > most_characters
    return Entry(
        found,
        f"{found.plugin}:{name}" if found.plugin else name,
        declared,
        encodable(head(text, most_characters - 1)) + "…" if is_cut else text,
        is_cut,
        bool(description or when),
        is_yes(fields.get("disable-model-invocation")),
        "user-invocable" not in fields or is_yes(fields["user-invocable"]),
        [] if found.is_command or found.plugin else _paths(fields.get("paths")),
        _losses(matter.block, matter.error, text),
    )


def sanitise(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = _unusual().sub(lambda match: " " if match["run"] else match[0], _ANSI.sub("", text))
    return text.replace("<", "&lt;").replace(">", "&gt;")


@cache
def _unusual() -> regex.Pattern[str]:
    return regex.compile(rf"{_KEPT}|(?P<run>{_INVISIBLE}+)", regex.V1)


def _require_name(name: str, declared: str) -> None:
    if name != trim(name) or sanitise(name) != name:
        message = "Its name has `<`, `>`, an outer space or an invisible character."
        raise Rejected("invalid-name", message, "Rename it with letters, digits and hyphens.")
    if name.lower() in ("synced", "anthropic-skills") or any(
        n.startswith("anthropic-skills:") for n in (name, declared)
    ):
        raise Rejected("reserved-name", "Claude Code keeps that name for itself.", "Choose another name.")


def _first_line(body: str) -> str:
    line = trim(trim(body).partition("\n")[0])
    line = re.sub(f"^#+[{SPACE}]+", "", line)
    return head(line, 97) + "..." if length(line) > 100 else line


def _paths(value: object) -> list[str]:
    patterns = [trim(part) for text in strings(value) for part in re.split(r",(?![^{}]{0,200}\})", text) if trim(part)]
    return patterns if any(pattern.removesuffix("/**") not in ("", "**") for pattern in patterns) else []


def _losses(block: str | None, error: YamlError | None, text: str) -> tuple[Finding, ...]:
    """Claude Code lists the skill all the same, so nothing else would tell the author."""
    given = f"Its entry reads “{one_line(text, 80)}”."
    if error:
        message = f"Claude Code cannot parse the front matter, and loses every key. {given}"
        return (Finding("front-matter-lost", Severity.ERROR, message, "Mend the YAML.", error.line + 2),)
    if block and not block.endswith("\n"):
        message = f"Claude Code ends the front matter at the first `---`, even inside a line. {given}"
        return (Finding("front-matter-lost", Severity.ERROR, message, "Remove the dashes.", block.count("\n") + 2),)
    return ()
