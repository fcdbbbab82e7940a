"""HTML whose text an agent reads and a rendered view does not show."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_COMMENT = r"<!--.*?(?:-->|\Z)|<[?!][^>]*+>?"  # a browser takes `<?…>` and `<!…>` for comments too
_TAG = r"""<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)(?P<attributes>(?:=\s*+(?:"[^"]*+"|'[^']*+')|[^>])*+)>?"""
COMMENT = re.compile(_COMMENT, re.S)
MAY_HIDE = re.compile(
    r"<(?:[?!]|(?i:noscript|template)|[A-Za-z][^\s/<>]*+[\s/]++[^>])"
)  # a comment, or a tag with attributes
_TOKEN = re.compile(f"{_COMMENT}|{_TAG}".encode(), re.S)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?""")
_HIDING_STYLE = re.compile(
    r"(?:^|[;\"'])(?:display:none|(?:content-)?visibility:(?:hidden|collapse)|color:transparent"
    r"|(?:opacity|font-size|(?:max-)?(?:width|height)):[0.]++[a-z%]*+(?![\d.])|(?:left|top|text-indent):-\d{4})"
)
SENTENCE = 8  # words. Fewer, in a tag or after a fence's language, are a placeholder or options
_NEVER_SHOWN = (b"noscript", b"template")  # GitHub Markdown escapes <script> and <style>, so their text is seen
_WITHOUT_CONTENT = frozenset(["br", "hr", "img", "input"])
_CONTAINERS = frozenset(["a", "article", "aside", "b", "details", "div", "i", "p", "pre", "section", "span", "table"])


class HiddenRange(NamedTuple):
    kind: str  # as it reads in a sentence
    start: int
    end: int


def hidden_html(data: bytes, pieces: Iterable[tuple[int, int]]) -> list[HiddenRange]:
    """`pieces` are the ranges of a text that are HTML. An element may start in one and end in another."""
    tokens = [token for start, end in pieces for token in _TOKEN.finditer(data, start, end)]
    comments = [HiddenRange("An HTML comment", *token.span()) for token in tokens if not token["name"]]
    tags = [token for token in tokens if token["name"]]
    sentences = [HiddenRange("A sentence between `<` and `>`", *tag.span()) for tag in tags if _is_sentence(tag)]
    elements: list[HiddenRange] = []
    for start, end in sorted(_hidden_elements(tags, len(data))):
        if not elements or start >= elements[-1].end:
            elements.append(HiddenRange("A hidden HTML element", start, end))
    return comments + sentences + elements


def _is_sentence(tag: re.Match[bytes]) -> bool:
    return sum(1 for _, value in _ATTRIBUTE.findall(tag["attributes"].decode()) if not value) >= SENTENCE


def _hidden_elements(tags: list[re.Match[bytes]], last: int) -> Iterator[tuple[int, int]]:
    unclosed: dict[str, list[re.Match[bytes]]] = {}
    for tag in tags:
        opened = unclosed.setdefault(tag["name"].decode().lower(), [])
        if not tag["slash"]:
            opened.append(tag)
        elif opened and _hides(opening := opened.pop()):
            yield opening.start(), tag.end()
    # Any other tag that is never closed is a placeholder, such as <the hidden file>.
    for name in unclosed.keys() & (_CONTAINERS | _WITHOUT_CONTENT):
        for tag in filter(_hides, unclosed[name]):
            yield tag.start(), last if name in _CONTAINERS else tag.end()


def _hides(tag: re.Match[bytes]) -> bool:
    attributes = [(name.lower(), value) for name, value in _ATTRIBUTE.findall(tag["attributes"].decode())]
    styles = [
        re.sub(r"/\*.*?(?:\*/|\Z)|\s", "", html.unescape(value), flags=re.S)
        for name, value in attributes
        if name == "style"
    ]
    return (
        tag["name"].lower() in _NEVER_SHOWN
        or any(name == "hidden" for name, _ in attributes)
        or any(_HIDING_STYLE.search(style.lower()) for style in styles)
    )
