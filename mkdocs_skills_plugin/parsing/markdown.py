"""What a Markdown text holds besides prose: links, commands that an agent runs, and text that rendering hides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyromark

from ..text import invisible_runs, one_line, spell

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_GFM
)
_DEFINITION = re.compile(
    rb"(?m)^[ \t>*+\d.)-]*+(\[(?!\^)(?:\\.|[^\[\]\\]){1,999}+\]:[ \t]*\n?[^\n]*(?:\n[ \t>]*[\"'(][^\n]*)?)"
)
_COMMAND = re.compile(r"!`([^`\n]+)`|^[ \t]*```![ \t]*\n(.*?)(?:^[ \t]*```|\Z)", re.M | re.S)
_WORTH_PARSING = re.compile(r"\](?::|\((?!https?://))|<!--")  # most of the cost is the parse, and many skills need none
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
BARE_URL = re.compile(r"(https?://[^\s<>⟦]*[^\s<>⟦.,:;!?'\")\]*_~])")
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)

Event = tuple[Any, dict[str, int]]  # what happens, and its range of bytes


class Spot(NamedTuple):
    text: str
    line: int


class Hidden(NamedTuple):
    kind: str  # as it reads in a sentence
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Outline:
    links: tuple[Spot, ...] = ()  # those within the repository
    commands: tuple[Spot, ...] = ()
    hidden: tuple[Hidden, ...] = ()


def events(text: str) -> tuple[Event, ...]:
    return tuple(pyromark.events_with_range(text, options=_OPTIONS))  # type: ignore[arg-type]


def unused_definitions(text: str, parsed: tuple[Event, ...]) -> list[tuple[int, str]]:
    """Link definitions that no link uses, such as `[//]: # (a note)`, with their byte offsets."""
    if "]:" not in text:
        return []
    data = text.encode()
    shown, used = bytearray(len(data)), set()
    for event, span in parsed:
        if isinstance(event, dict) and "End" not in event:
            if "Start" not in event:
                shown[span["start"] : span["end"]] = b"\1" * (span["end"] - span["start"])
            elif link := _link(event):
                used.add(link["id"].casefold())
    definitions = pyromark.reference_definitions(text, options=_OPTIONS)
    spans = {label: entry["span"] for label, entry in definitions.items()}
    taken = {span["start"] for label, span in spans.items() if label.casefold() in used}
    # The parser reports only the first definition of a label. The others are what no event accounts for.
    found = {match.start(1): match[1] for match in _DEFINITION.finditer(data) if not shown[match.end(1) - 1]}
    found = {start: written for start, written in found.items() if not any(shown[start : start + 2])}
    found |= {span["start"]: data[span["start"] : span["end"]] for span in spans.values()}
    return [(start, found[start].decode()) for start in sorted(found) if start not in taken]


def outline(text: str, first_line: int) -> Outline:
    links: list[Spot] = []
    hidden: list[Hidden] = []
    if _WORTH_PARSING.search(text):
        parsed, lines = events(text), _Lines(data := text.encode(), first_line)
        for event, span in parsed:
            if type(event) is not dict:
                continue
            if event.get("Start") == "HtmlBlock" or "InlineHtml" in event:
                html, line = data[span["start"] : span["end"]].decode(), lines.at(span["start"])
                within = _Lines(html, line)
                hidden += (Hidden("An HTML comment", m[0], within.at(m.start())) for m in COMMENT.finditer(html))
            elif (link := _link(event)) and link["link_type"] != "Email" and not is_external(link["dest_url"]):
                links.append(Spot(link["dest_url"], lines.at(span["start"])))
        lines = _Lines(data, first_line)
        hidden += (Hidden("An unused link definition", it, lines.at(at)) for at, it in unused_definitions(text, parsed))
    return Outline(links=tuple(links), hidden=tuple(hidden))


def commands(text: str) -> tuple[Spot, ...]:
    """Look in the whole file: agents do not agree on where the body starts."""
    if "!`" not in text and "`!" not in text:
        return ()
    lines = _Lines(text, 1)
    return tuple(Spot((match[1] or match[2]).strip(), lines.at(match.start())) for match in _COMMAND.finditer(text))


def is_external(url: str) -> bool:
    return bool(_SCHEME.match(url))


def external_links(text: str) -> set[str]:
    """Those that a page makes live: not the URLs in code."""
    urls, is_code = set(), False
    for event, _ in events(text):
        if type(event) is dict:
            is_code = "CodeBlock" in event.get("Start", ()) or (is_code and "End" not in event)
            if (link := _link(event)) and is_external(link["dest_url"]):
                urls.add(link["dest_url"])
            elif not is_code:
                urls.update(BARE_URL.findall(event.get("Text", "")))
    return urls


def invisible(text: str) -> Iterator[Hidden]:
    lines = _Lines(text, 1)
    for offset, run in invisible_runs(text):
        yield Hidden("A run of invisible characters", one_line(spell(run)), lines.at(offset))


def _link(event: dict[str, Any]) -> Any:
    tag = event.get("Start")
    return (tag.get("Link") or tag.get("Image")) if type(tag) is dict else None


class _Lines:
    """Line numbers for offsets that come in order."""

    def __init__(self, text: str | bytes, first: int) -> None:
        self._text: Any = text
        self._newline, self._line, self._offset = "\n" if isinstance(text, str) else b"\n", first, 0

    def at(self, offset: int) -> int:
        self._line += int(self._text.count(self._newline, self._offset, offset))
        self._offset = max(offset, self._offset)
        return self._line
