"""The text that an author meant by a value, and the way to write it in YAML."""

import re
from collections.abc import Sequence

_BLOCK_SIGN = re.compile(r"^[|>][+-]?\s+(?=\S)")


def quoted(lines: Sequence[str], has_comment: bool = False) -> list[str]:
    """A `key: value` or `- item` with its value in double quotes. Its line breaks stay, and its last comment."""
    head = re.match(r"(\s*-(?=\s)|[^:]*:)\s*", text := "\n".join(lines))
    value, comment = text[head.end() if head else 0 :].rstrip(), ""
    if has_comment and (found := last_comment(value)):
        value, comment = value[: found.start()], found[0]
    escaped = meant_text(value).replace("\\", "\\\\").replace('"', '\\"')
    return f'{head[0] if head else ""}"{escaped}"{comment}'.split("\n")


def literal(text: str) -> str:
    """Between backticks, as it is, for a person to copy."""
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def last_comment(value: str) -> re.Match[str] | None:
    """`#12` is no comment to a person, although it is to YAML."""
    return re.search(r"(?<![ \t])[ \t]++# [^\n]*+\Z", value)


def meant_text(value: str) -> str:
    """Without the quotes that were meant to enclose it, even if one is missing or more stand inside."""
    value = _BLOCK_SIGN.sub("", value)
    if (mark := value[:1]) not in ("'", '"'):
        return value
    if value[1:].endswith((f"{mark},", f"{mark};")):  # as in JSON
        value = value[:-1]
    other = "'" if mark == '"' else '"'
    is_closed = value[1:].endswith(mark) or (value.endswith(other) and value.count(other) == 1)
    inner = value[1:-1] if is_closed else value[1:]
    openings = [one.start() for one in re.finditer(rf"(?<=[\s(\[]){mark}(?=[^\s{mark}])", inner)]
    closings = [one.start() for one in re.finditer(rf"(?<=[^\s\\(\[]){mark}(?!\w)", inner.replace("''", "__"))]
    if closings and closings[0] < min(openings, default=len(inner)) and (openings or not is_closed):
        return value  # it starts with a quotation, as in `"Go" means start`
    if len(openings) > len(closings):
        inner = value[1:]  # the last mark ends a quotation
    return re.sub(r'\\(["\\])', r"\1", inner) if mark == '"' else inner.replace("''", "'")
