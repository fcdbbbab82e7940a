"""Front matter as its author meant it, for the page: one bad value loses nothing else."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..limits import Limits
from ..rules import Finding, Rule
from ..text import one_line
from .front_matter import Dialect
from .yaml_nodes import YamlError, YamlNode, parse

_AS_WRITTEN = Dialect(scalar=str, may_repeat=lambda key: True, merges=True)
_KEY_LINE = re.compile(r"(?m)^(?=[^\s#:-][^\n:]*:)")
TEXT_KEYS = ("name", "description", "when_to_use", "argument-hint")


@dataclass(frozen=True, slots=True)
class Field:
    value: object  # text as written, or lists and maps of it
    line: int
    is_plain: bool = False

    @property
    def text(self) -> str:
        return _flatten(self.value)


def _flatten(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flatten(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_flatten, value))}]" if isinstance(value, list) else str(value).strip()


def read_fields(block: str, first_line: int, limits: Limits) -> tuple[dict[str, Field], list[Finding]]:
    fields: dict[str, Field] = {}
    findings: list[Finding] = []
    for key, field, finding in _read(block, first_line, limits):
        if finding:
            findings.append(finding)
        if key in fields:
            message = f"The key `{key}` is repeated, which most agents reject."
            findings.append(Finding(Rule.YAML, message, "Keep one of the two.", field.line))
        if key:
            fields[key] = field
    return fields, findings


def _read(block: str, first_line: int, limits: Limits) -> Iterator[tuple[str, Field, Finding | None]]:
    """All at once if that parses, else key by key."""
    try:
        parsed = parse(block, limits)
        if parsed.root and parsed.root.kind != "map":
            raise YamlError("it is not a set of `key: value` lines")
    except YamlError as error:
        chunks = [chunk for chunk in _KEY_LINE.split(block) if chunk]
        if len(chunks) < 2:
            yield _as_text(block, first_line, error)
            return
        for chunk in chunks:
            yield from _read(chunk, first_line, limits)
            first_line += chunk.count("\n")
        return
    for key, node in parsed.root.pairs() if parsed.root else ():
        line = first_line + key.line
        field = Field(_AS_WRITTEN.value(node), line, node.is_plain)
        if parsed.unindented == node.line:
            message = f"The value of `{key.text}` runs on to a line that is not indented."
            yield key.text, field, Finding(Rule.YAML, message, "Indent that line.", line)
        else:
            yield key.text, field, _lost_to_comment(block, key.text, node, line)


def _as_text(chunk: str, line: int, error: YamlError) -> tuple[str, Field, Finding]:
    key, _, rest = chunk.partition(":") if _KEY_LINE.match(chunk) else ("", "", "")
    value = re.sub(r"^[|>][+-]?(\s|$)", "", " ".join(rest.split()))
    if re.search(r"(?m)^ *\t", chunk):
        fix = "Indent with spaces, not tabs."
    elif not key:
        fix = "Write each line as `key: value`."
    elif rest[:1] not in " \t\n":
        fix = "Put a plain space after the colon" + (
            f", in place of U+{ord(rest[0]):04X}." if rest[0].isspace() else "."
        )
    elif not rest.partition("\n")[0].strip() and key not in TEXT_KEYS:
        fix = "Check the indentation below it, and quote any value that holds `: `."
    else:
        fix = _quoted(key, value)
    subject = f"The value of `{key}`" if key else "The front matter"
    finding = Finding(Rule.YAML, f"{subject} is not valid YAML: {error}.", fix, line + error.line)
    return key.strip(), Field(value, line), finding


def _lost_to_comment(block: str, key: str, node: YamlNode, line: int) -> Finding | None:
    if key not in ("description", "when_to_use") or not node.is_plain:
        return None
    rest = block[node.end :].partition("\n")[0].strip()
    if not rest.startswith("#"):
        return None
    message = f"YAML reads ` #` as a comment, so agents lose the end of `{key}`: “{one_line(rest, 200)}”."
    return Finding(Rule.CUT_BY_COMMENT, message, _quoted(key, f"{node.text} {rest}".strip()), line)


def _quoted(key: str, value: str) -> str:
    line = f"{key}: {json.dumps(value, ensure_ascii=False)}"
    return f"Quote it: `` {line} ``" if "`" in line else f"Quote it: `{line}`"
