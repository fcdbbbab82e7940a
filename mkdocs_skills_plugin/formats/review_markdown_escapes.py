"""Markdown for a host's comment. Whatever comes from a skill stands in a code span or a fence that it cannot end."""

import re

from ..text import code_span, one_line, reveal, split_code


def details(summary: str, body: str) -> str:
    # The blank lines make the summary Markdown, in which a code span holds.
    return f"<details><summary>\n\n{summary}\n\n</summary>\n\n{body}\n\n</details>"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(lines: list[str]) -> str:
    # Each line of a diff starts with a mark, and a space is one: the fence must outrun what follows it.
    text = re.sub("`{20,}", "`" * 20, reveal("\n".join(lines)))
    return f"{_ticks(text, 3)}diff\n{text}\n{_ticks(text, 3)}"


def prose(sentence: str) -> str:
    """Our own words stay prose. A name with a backtick in it can spill out of its span, so anything else is code too."""
    parts = []
    for part, is_code in split_code(one_line(sentence)):
        if is_code:
            parts.append(code_span(part, 400))
        elif _is_plain(part):
            parts.append(part)
        else:
            parts.append(f" {code_span(part, 400)} ")
    return "".join(parts)


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(r"(?:[^\W_]|[ ,;()'/]|[.:](?= |$)|(?<= )\.(?=git)|(?<=[a-z])-(?=[a-z]))*", text))
