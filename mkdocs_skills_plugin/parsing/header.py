"""Where a file's front matter starts and ends, as its author meant it, and what is wrong in it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from ..edits import Rewrite
from ..limits import Limits, OverLimit
from ..rules import Finding, Rule
from .fields import Field, read_fields
from .keys import is_known, meant_key
from .yaml_nodes import YamlError, parse

# Forgiving, so that the page shows what the author meant.
FENCE = re.compile(r"(\s*+)---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)
_DASHES = re.compile(r"\s*+([-–—]{2,}+|[–—]|\.\.\.)\s*+")  # a fence, or a try at one
_SECTION = re.compile(r"\n#+ .*+\n\n[A-Z].*+\n\n")  # a heading and `Note: this` are YAML only by chance
_KEY = re.compile(r"[ \t]*+([\w-]++):")


@dataclass(frozen=True, slots=True)
class Header:
    block: str | None = None  # the text between the fences
    end: int = 0  # the offset of the body
    fields: dict[str, Field] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    def slip(self, key: str, line: int) -> Finding | None:
        """The finding that best explains why an agent fails at this line, or misses this key."""
        misspelt = {field.line for name, field in self.fields.items() if meant_key(name) == key}
        fences = [one for one in self.findings if one.rule is Rule.BAD_FENCE]
        values = sorted((one for one in self.findings if one.rule is Rule.YAML), key=lambda one: abs(one.line - line))
        keys = [one for one in self.findings if one.rule is Rule.MISSPELT_KEY and one.line in misspelt]
        return next(iter(fences + keys + values), None)


def read_header(text: str, limits: Limits) -> Header:
    match = FENCE.match(text)
    is_sound = match and _parses(match[2], limits) and not _SECTION.search(match[2])
    if not is_sound and (unfenced := _unfenced(text, match, limits)):
        return unfenced
    if not match:
        return Header()
    findings = []
    if match[1]:
        edit = Rewrite(1, tuple(text[: match.start(2) - 1].split("\n")), ("---",))
        message = "Blank space comes before the opening `---`, so agents see no front matter."
        findings.append(Finding(Rule.BAD_FENCE, message, "Start the file with `---`.", edit=edit))
    return _header(match[2], match[1].count("\n") + 2, match.end(), findings, limits)


def over_limit(error: OverLimit) -> Finding:
    return Finding(Rule.OVER_LIMIT, str(error), "Make it smaller, or raise the limit in mkdocs.yml.")


def _header(block: str, line: int, end: int, findings: list[Finding], limits: Limits) -> Header:
    try:
        fields, problems = read_fields(block, line, limits)
    except OverLimit as error:
        fields, problems = {}, [over_limit(error)]
    return Header(block, end, fields, (*findings, *problems))


def _parses(block: str, limits: Limits) -> bool:
    with suppress(YamlError, OverLimit):
        return parse(block, limits).unindented is None
    return False


def _unfenced(text: str, match: re.Match[str] | None, limits: Limits) -> Header | None:
    """Front matter that lacks a fence. A `---` further down may then be a rule in the body."""
    lines = text[: limits.front_matter_size].split("\n")
    top = next((index for index, line in enumerate(lines) if line.strip()), 0)
    is_opened = bool(_DASHES.fullmatch(lines[top]))
    start = top + 1 if is_opened else top
    end = _end_of_keys(lines, start)
    keys = [key[1] for line in lines[start:end] if (key := _KEY.match(line))]
    after = next((index for index in range(end, len(lines)) if lines[index].strip()), end)
    is_closed = after < len(lines) and bool(_DASHES.fullmatch(lines[after]))
    if not any(map(is_known, keys)) or (len(text) > limits.front_matter_size and after >= len(lines) - 1):
        return None
    if not is_opened and not (_KEY.match(lines[top]) and (is_closed or {"name", "description"} <= set(keys))):
        return None
    if match and (is_closed and lines[after].rstrip() == "---"):
        return None
    if match and not is_closed and not _is_body(lines[end : text.count("\n", 0, match.end(2))]):
        return None
    findings = []
    if lines[0].rstrip() != "---":
        message = "The front matter has no opening `---` on the first line, so agents do not see it."
        edit = Rewrite(1, tuple(lines[:start]), ("---",))
        findings.append(Finding(Rule.BAD_FENCE, message, "Start the file with `---`.", edit=edit))
    if not is_closed or lines[after].rstrip() != "---":
        findings.append(_not_closed(lines, after if is_closed else end))
    body = sum(len(line) + 1 for line in lines[: after + 1 if is_closed else end])
    return _header("\n".join([*lines[start:end], ""]), start + 1, body, findings, limits)


def _end_of_keys(lines: list[str], start: int) -> int:
    """The index after the last line that plainly belongs to a key."""
    end, is_apart, takes_paragraphs = start, False, False
    for index, line in enumerate(lines[start:], start):
        key = _KEY.match(line)
        if _DASHES.fullmatch(line):
            break
        if not line.strip() or line.startswith("#"):
            is_apart, takes_paragraphs = True, takes_paragraphs and not line.strip()
        elif key and (is_known(key[1]) or (key[1].islower() and not is_apart)):
            end, is_apart = index + 1, False
            takes_paragraphs = takes_paragraphs if line[0] in " \t" else line[key.end() :].strip()[:1] in "|>"
        elif line.startswith((" ", "\t")) and (takes_paragraphs or not is_apart):
            end, is_apart = index + 1, False
        elif line.startswith("- ") and takes_paragraphs and not is_apart:
            end = index + 1
        else:
            break
    return end


def _is_body(lines: list[str]) -> bool:
    """Whether what lies between the keys and a `---` is Markdown, and not more front matter with a slip in it."""
    if any((key := _KEY.match(line)) and key[1].islower() and is_known(key[1]) for line in lines):
        return not lines[-1].strip() or any(line.startswith("```") for line in lines)
    return any(line.startswith("#") for line in lines) or (bool(lines) and not lines[-1].strip())


def _not_closed(lines: list[str], index: int) -> Finding:
    message = "The front matter has no closing `---`, so agents miss it, or read the body as part of it."
    line = lines[index] if index < len(lines) else ""
    if _DASHES.fullmatch(line):
        edit = Rewrite(index + 1, (line,), ("---",))
        return Finding(Rule.BAD_FENCE, message, "Write this line as `---`.", edit.line, edit=edit)
    if line[:1].islower():  # this may be the rest of a value
        return Finding(Rule.BAD_FENCE, message, "Add a line of `---` after the last value.", index)
    edit = Rewrite(index + 1, (), ("---",))
    return Finding(Rule.BAD_FENCE, message, f"Add a line of `---` after line {index}.", index, edit=edit)
