"""YAML text becomes nodes that keep each scalar as written, with its line. What a scalar means is left to a dialect."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from ..limits import Limits, OverLimit

# libyaml refuses these characters, or takes them for line ends. JavaScript's parsers read them as any other.
_ODD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WIDE_ALIAS = re.compile(r"(?<=[\s\[,])\*[^\s,\[\]{}]+")
# JSON writes an emoji as two escapes, which libyaml refuses too.
_PAIR_ESCAPE = re.compile(r"(?<!\\)\\u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
# And these tabs: on a blank line, before a comment, after a list's dash.
_HARMLESS_TABS = re.compile(r"(?m)^[ \t]+(?=#|\r?$)|^ *-\t")

_PLAINLY = {
    "mapping values are not allowed in this context": "an unquoted value holds a colon and a space",
    "found character that cannot start any token": "a line starts with a tab, or a value with a backtick, `@` or `%`",
    "did not find expected key": "text follows a closing quote or bracket, or the indentation is uneven",
    "could not find expected ':'": "a line is neither `key: value` nor indented",
    "found unexpected end of stream": "a quote is not closed",
}


class YamlError(Exception):
    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line  # from 0, in the YAML text


class UnresolvedAlias(YamlError):
    """Well-formed YAML in which a value, such as `*Deprecated*`, names an anchor that is not there."""


@dataclass(slots=True, eq=False)
class YamlNode:
    kind: str  # scalar, list or map
    line: int
    text: str = ""
    is_plain: bool = False  # unquoted and untagged, so its type depends on the dialect
    items: list["YamlNode"] = field(default_factory=list)  # of a map: key, value, key, value
    end: int = 0  # offset just after a scalar
    size: int = 1  # with aliases expanded
    depth: int = 0
    tag: str = ""

    def pairs(self) -> list[tuple["YamlNode", "YamlNode"]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True))


@dataclass(slots=True)
class Parsed:
    root: YamlNode | None = None
    unindented: int | None = None  # the line of a quoted or bracketed value that runs on without indentation
    not_basic: int | None = None  # the first line with brackets, an anchor or a tag


@lru_cache(maxsize=32768)  # each agent asks about the same text
def parse(text: str, limits: Limits, odd_characters: bool = True) -> Parsed:
    if len(text) > limits.front_matter_size:
        raise OverLimit("The front matter", "front_matter_size", limits.front_matter_size)
    try:
        return _compose(text, limits, odd_characters)
    except yaml.MarkedYAMLError as error:
        if odd_characters and (spaced := _HARMLESS_TABS.sub(lambda tabs: tabs[0].replace("\t", " "), text)) != text:
            return parse(spaced, limits, odd_characters)
        line = error.problem_mark.line if error.problem_mark else 0
        if error.context == "while scanning an alias" and (narrow := _WIDE_ALIAS.sub("*none", text)) != text:
            parse(narrow, limits, odd_characters)  # YAML 1.2 allows any character in an alias: say which fault it is
        if error.context_mark and error.context in ("while scanning a quoted scalar", "while scanning a simple key"):
            line = error.context_mark.line
        raise YamlError(_PLAINLY.get(str(error.problem), str(error.problem)), line) from None
    except UnicodeError:
        raise YamlError("a tag is not UTF-8") from None
    except yaml.YAMLError:
        raise YamlError("it holds a control character") from None


def _compose(text: str, limits: Limits, odd_characters: bool) -> Parsed:
    """Built from events and without recursion, so depth and alias trees are bounded before they cost anything."""
    masks = _Masks(text) if odd_characters and (_ODD.search(text) or _PAIR_ESCAPE.search(text)) else None
    source = masks.hide(text) if masks else text
    parsed, unresolved = Parsed(), None
    anchors: dict[str, YamlNode] = {}
    open_: list[tuple[YamlNode, Any]] = []
    event: Any
    for event in yaml.parse(source, yaml.CBaseLoader):
        kind, line = type(event), event.start_mark.line
        start = event  # the event that began the node; an alias has none of its own
        if kind is yaml.ScalarEvent:
            value = masks.restore(event.value, event.style) if masks else event.value
            is_plain = not event.style and not event.tag
            node = YamlNode("scalar", line, value, is_plain, end=event.end_mark.index, size=len(value) or 1)
        elif kind is yaml.AliasEvent:
            node, start = anchors.get(event.anchor) or YamlNode("scalar", line), None
            if event.anchor not in anchors:
                unresolved = unresolved or UnresolvedAlias("a value that starts with `*` is read as an alias", line)
        elif kind in (yaml.SequenceStartEvent, yaml.MappingStartEvent):
            open_.append((YamlNode("map" if kind is yaml.MappingStartEvent else "list", line, depth=1), event))
            _require_depth(len(open_), limits)
            continue
        elif kind in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            node, start = open_.pop()
        else:
            if kind is yaml.DocumentStartEvent and parsed.root:
                raise YamlError("it holds a second YAML document", line)
            continue
        if start:
            is_flow = getattr(start, "flow_style", False)
            if parsed.not_basic is None and (is_flow or start.anchor or start.tag):
                parsed.not_basic = node.line
            node.tag = start.tag or ""
            if start.anchor:
                anchors[start.anchor] = node
            if open_ and _runs_on_at_margin(source, start, event):
                parsed.unindented = node.line
        if open_:
            _add(open_[-1][0], node, limits)
        else:
            parsed.root = node
    if unresolved:
        raise unresolved
    return parsed


def _runs_on_at_margin(source: str, start: Any, end: Any) -> bool:
    if getattr(start, "flow_style", False):
        pattern = r"\n[^ \r\n\]}#]"
    elif getattr(start, "style", "") in ("'", '"'):
        pattern = r"\n[^ \r\n]"
    else:
        return False
    return re.search(pattern, source[start.start_mark.index : end.end_mark.index]) is not None


def _add(holder: YamlNode, node: YamlNode, limits: Limits) -> None:
    holder.items.append(node)
    holder.size += node.size
    holder.depth = max(holder.depth, node.depth + 1)
    _require_depth(holder.depth, limits)
    if holder.size > limits.front_matter_size:
        raise OverLimit("The front matter, with its aliases expanded,", "front_matter_size", limits.front_matter_size)


class _Masks:
    """For each character that libyaml would misread, one of private use that the text lacks. Offsets hold."""

    def __init__(self, text: str) -> None:
        used = set(text)
        spare = (mask for mask in map(chr, range(0xF1000, 0x110000)) if mask not in used)
        self.masks = dict(zip(["\\", *sorted(set(_ODD.findall(text)))], spare, strict=False))
        self.originals = {ord(mask): character for character, mask in self.masks.items()}
        self.backslash = self.masks.get("\\", "\\")

    def hide(self, text: str) -> str:
        text = _PAIR_ESCAPE.sub(lambda pair: pair[0].replace("\\", self.backslash), text)
        return _ODD.sub(lambda odd: self.masks.get(odd[0], odd[0]), text)

    def restore(self, value: str, style: str) -> str:
        if style == '"':  # no other style has escapes
            pattern = f"{re.escape(self.backslash)}u([0-9a-fA-F]{{4}})" * 2
            value = re.sub(pattern, lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be", "replace"), value)
        return value.translate(self.originals)


def _require_depth(depth: int, limits: Limits) -> None:
    if depth > limits.front_matter_depth:
        raise OverLimit("The front matter's nesting", "front_matter_depth", limits.front_matter_depth)
