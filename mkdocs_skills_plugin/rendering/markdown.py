"""GitHub Markdown becomes HTML in which nothing is hidden and nothing is live."""

import re
from collections import deque
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ..parsing.markdown import beyond_last_cell, link_url, linked_events, unused_definitions
from ..text import one_line
from .html import hidden, marked, text
from .parts import Heading, Image, Link, Rendered, anchor
from .raw_html import RawHtml

_MOST_DEPTH = 100
_TAGS = {
    "Paragraph": "p",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
    "Item": "li",
    "TableRow": "tr",
    "BlockQuote": "blockquote",
}


def render(markdown: str, highlight: Callable[[str, str], str]) -> Rendered:
    """`highlight` turns a language and some code into HTML."""
    return _Renderer(markdown, highlight).run()


def _label(info: str, language: str) -> str:
    """What a fence's line says besides its language. A diagram is not drawn, since that would run a script on it."""
    diagram = '<div class="sk-diagram">Mermaid diagram, shown as its source</div>' if language == "mermaid" else ""
    return diagram if re.fullmatch(r"[\w+#.-]{0,20}", info) else f'{diagram}<div class="sk-info">{marked(info)}</div>'


class _Renderer:
    def __init__(self, markdown: str, highlight: Callable[[str, str], str]) -> None:
        self._highlight = highlight
        self._data, parsed = markdown.encode(), linked_events(markdown)
        self._events = iter(parsed)
        self._definitions = deque(unused_definitions(markdown, parsed))
        self._result = Rendered()
        self._out = self._result.parts
        self._closers: list[str] = []
        self._html = RawHtml(self._out, self._closers)
        self._ids: dict[str, int] = {}
        self._heading: tuple[int, int, list[str]] | None = None  # its place in the output, its level and its words
        self._shift = 0
        self._links = 0
        self._aligns: tuple[str, ...] = ()
        self._cell, self._column, self._cell_end = "td", 0, 0

    def run(self) -> Rendered:
        for event, span in self._events:
            while self._definitions and self._definitions[0][0] < span["start"]:
                self._definition()
            if type(event) is str:
                self._out.append({"SoftBreak": "\n", "HardBreak": "<br>", "Rule": "<hr>"}[event])
                continue
            [(kind, value)] = event.items()
            if kind == "Start":
                self._start(*((value, None) if type(value) is str else next(iter(value.items()))))
            elif kind == "End":
                self._end(value if type(value) is str else next(iter(value)), span["end"])
            else:
                self._leaf(kind, value)
        while self._definitions:
            self._definition()
        merged: list[Any] = []
        for is_text, run in groupby(self._out, lambda part: type(part) is str):
            parts: list[Any] = list(run)
            merged += ["".join(parts)] if is_text else parts
        return Rendered(merged, self._result.headings)

    def _definition(self) -> None:
        self._out.append(
            f'<p class="sk-source">{hidden(self._definitions.popleft()[1], "An unused link definition")}</p>'
        )

    def _leaf(self, kind: str, value: Any) -> None:
        if self._heading and kind in ("Text", "Code"):
            self._heading[2].append(value)
        if kind == "Text":
            self._out.append(marked(value))
        elif kind == "Code":
            self._out.append(f"<code>{marked(value)}</code>")
        elif kind == "TaskListMarker":
            self._out.append(f'<span class="sk-task">{"☑" if value else "☐"}</span> ')
        elif kind == "FootnoteReference":
            self._out.append(f'<sup><a href="#{anchor("fn-" + value)}">{marked(value)}</a></sup>')
        else:
            self._html.inline(value)

    def _start(self, tag: str, detail: Any) -> None:
        if tag == "CodeBlock":
            info = detail["Fenced"].strip() if isinstance(detail, dict) else ""
            language = re.split(r"[\s,{:]", info)[0].lower()
            self._out += [_label(info, language), self._highlight(language, self._contents())]
        elif tag == "HtmlBlock":
            self._html.block(self._contents())
        elif tag == "Image":
            self._out += [Image(detail["dest_url"], self._contents(), bool(self._links)), self._title(detail)]
        else:
            opening, closing = self._tags(tag, detail)
            is_too_deep = len(self._closers) > _MOST_DEPTH  # for a browser's parser, and for the search index's
            self._out.append("" if is_too_deep else opening)
            self._closers.append("" if is_too_deep else closing)

    def _tags(self, tag: str, detail: Any) -> tuple[str | Link, str]:
        if tag == "BlockQuote" and detail:
            return f'<div class="sk-alert sk-alert-{detail.lower()}"><p class="sk-alert-title">{detail}</p>', "</div>"
        if tag in _TAGS:
            return f"<{_TAGS[tag]}>", f"</{_TAGS[tag]}>"
        if tag == "Link":
            self._links += 1
            return Link(link_url(detail)), "</a>" + self._title(detail)
        if tag == "List":
            return ("<ul>", "</ul>") if detail is None else (f'<ol start="{detail}">', "</ol>")
        if tag == "Heading":
            self._shift = 1 if detail["level"] == "H1" else self._shift  # the page has its own h1
            self._heading = len(self._out), min(int(detail["level"][1]) + self._shift, 6), []
            return "", f"</h{self._heading[1]}>"
        if tag == "Table":
            self._aligns = detail
            return '<div class="sk-scroll" tabindex="0"><table>', "</tbody></table></div>"
        if tag == "TableHead":
            self._cell = "th"
            return "<thead><tr>", "</tr></thead><tbody>"
        if tag == "TableCell":
            align = self._aligns[self._column].lower()
            style = f' style="text-align:{align}"' if align in ("center", "right") else ""
            return f"<{self._cell}{style}>", f"</{self._cell}>"
        return f'<div class="sk-footnote" id="{anchor("fn-" + detail)}"><sup>{marked(detail)}</sup>', "</div>"

    def _end(self, tag: str, end: int) -> None:
        if tag == "Link":
            self._links -= 1
        elif tag == "TableCell":
            self._column, self._cell_end = self._column + 1, end
        elif tag in ("TableHead", "TableRow"):
            self._cell, self._column = "td", 0
            if extra := beyond_last_cell(self._data, self._cell_end, end):
                self._out.append(f"<td>{hidden(extra, 'A cell beyond the last column')}</td>")
        elif tag == "Heading" and self._heading:
            place, level, words = self._heading
            id_ = anchor("".join(words))
            self._ids[id_] = self._ids.get(id_, -1) + 1
            id_ += f"-{self._ids[id_]}" if self._ids[id_] else ""
            self._out[place] = f'<h{level} id="{text(id_)}">' if self._closers[-1] else ""
            self._result.headings.append(Heading(level, one_line("".join(words), 80), id_))
            self._heading = None
        self._html.leave()
        self._out.append(self._closers.pop())

    def _title(self, link: dict[str, str]) -> str:
        return f' <span class="sk-tag">"{marked(link["title"])}"</span>' if link["title"] else ""

    def _contents(self) -> str:
        """The text up to the end of what has just started."""
        words, depth = [], 1
        for event, _ in self._events:
            [(kind, value)] = [("Text", " ")] if type(event) is str else event.items()
            if kind == "Start":
                depth += 1
            elif kind == "End":
                depth -= 1
            elif kind in ("Text", "Code", "Html", "InlineHtml"):
                words.append(value)
            if not depth:
                break
        return "".join(words)
