"""The one front matter reader. An agent gives it a fence, a YAML dialect and a repair."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..limits import Limits
from .yaml_nodes import Node, YamlError, parse

_NULLS = frozenset(["", "~", "null", "Null", "NULL"])
_BOOLEANS = {word: word[0] in "tT" for word in ("true", "True", "TRUE", "false", "False", "FALSE")}
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_BASED = re.compile("0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")
_INFINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


def core_scalar(text: str) -> object:
    """A plain scalar by YAML 1.2's core schema. Every number is a float, as in JavaScript."""
    if text in _NULLS:
        return None
    if text[0] not in "0123456789+-.":
        return _BOOLEANS.get(text, text)
    if _BASED.fullmatch(text):
        return float(int(text, 0))
    if _INFINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return float(text) if _DECIMAL.fullmatch(text) else text


@dataclass(frozen=True)
class Dialect:
    """Where YAML parsers differ. The defaults are those of npm's `yaml`."""

    scalar: Callable[[str], object] = core_scalar
    may_repeat: Callable[[str], bool] = lambda key: False
    merges: bool = False  # `<<`
    unindented: bool = False  # a quoted or bracketed value may run on at the margin
    odd_characters: bool = True  # control characters and U+2028 are ordinary
    tabs_are_blank: bool = False  # a leading tab is neither indentation nor an error

    def load(self, text: str, limits: Limits) -> Any:
        if self.tabs_are_blank and "\n\t" in text:
            text = re.sub(r"(?m)^\t[ \t]*", "", text)
        parsed = parse(text, limits, self.odd_characters)
        if parsed.unindented is not None and not self.unindented:
            raise YamlError("a value runs on to a line that is not indented", parsed.unindented)
        return self.value(parsed.root) if parsed.root else None

    def value(self, node: Node) -> Any:
        if node.kind == "scalar":
            return self.scalar(node.text) if node.is_plain else node.text
        if node.kind == "list":
            return [self.value(item) for item in node.items]
        own: dict[str, Any] = {}
        for key, item in node.pairs():
            if key.text in own and not self.may_repeat(key.text):
                raise YamlError(f"the key `{key.text}` is repeated", key.line)
            own[key.text] = self.value(item)
        if self.merges and "<<" in own:
            merged = own.pop("<<")
            for other in merged if isinstance(merged, list) else [merged]:
                own = (other if isinstance(other, dict) else {}) | own
        return own


@dataclass(frozen=True)
class FrontMatter:
    block: str | None  # the YAML text; None without a fence
    body: str
    fields: dict[str, Any] = field(default_factory=dict)  # empty after an error
    error: YamlError | None = None


@dataclass(frozen=True)
class Reader:
    fence: str  # matched at the start of the text; its group 1 is the YAML
    dialect: Dialect
    repair: Callable[[str], str] | None = None  # tried once, after an error
    check: Callable[[dict[str, Any]], None] = lambda fields: None  # raises YamlError, as a typed parser would

    def read(self, text: str, limits: Limits) -> FrontMatter:
        if not (match := re.match(self.fence, text, re.S)):
            return FrontMatter(None, text)
        block, body = match[1] or "", text[match.end() :]
        try:
            return FrontMatter(block, body, self._fields(block, limits))
        except YamlError as error:
            try:
                if self.repair:
                    return FrontMatter(block, body, self._fields(self.repair(block), limits))
            except YamlError:
                pass
            return FrontMatter(block, body, error=error)

    def _fields(self, block: str, limits: Limits) -> dict[str, Any]:
        fields = self.dialect.load(block, limits)
        if fields is not None and not isinstance(fields, dict):
            raise YamlError("it is not a set of `key: value` lines")
        self.check(fields or {})
        return fields or {}
