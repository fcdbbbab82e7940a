"""Claude Code's front matter: its fence, and two tries at YAML that does not parse."""

import re

from ...limits import Limits, OverLimit
from ...parsing.front_matter import Dialect, Reader
from ...parsing.yaml_nodes import YamlError, parse

_PAIR = re.compile(r"(?m)^([A-Za-z_-]+):[^\S\r\n]++([^\r\n\u2028\u2029]+)$")  # so no line that ends in CRLF
# Quotes could change what this means: a comment, anchor, alias, tag or block, or a value that may run on.
_DELICATE = re.compile(r"""\s#|^[#&!|>'"]|^\*\w|^\[(?!.*\]$)|^\{(?!.*\})""")
_CLOSED_THEN_COMMENT = re.compile(r"""("[^"]*"|'[^']*'|\[[^\]]*\])\s+#""")


def _repair(block: str) -> str:
    return _untab(_PAIR.sub(_quote, block))


def _repair_crlf(block: str) -> str:
    """The second try takes CRLF, and gives up on the whole block if one line is delicate."""
    lines = block.replace("\r\n", "\n")
    pairs = {pair[0]: pair for pair in _PAIR.finditer(lines) if not _CLOSED_THEN_COMMENT.match(pair[2])}
    values = filter(_needs_quotes, (pair[2] for pair in pairs.values()))
    if any(_DELICATE.search(value) or _is_flow(value, "{}", "map") for value in values):
        return block
    return _untab(_PAIR.sub(lambda pair: _quote(pair) if pair[0] in pairs else pair[0], lines))


def _needs_quotes(value: str) -> bool:
    is_quoted = value[0] == value[-1] and value[0] in "'\""
    return not is_quoted and not _is_flow(value, "[]", "list") and bool(re.search(r"[{}\[\]*&#!|>%@`]|: ", value))


def _quote(pair: re.Match[str]) -> str:
    escaped = pair[2].replace("\\", "\\\\").replace('"', '\\"')
    return f'{pair[1]}: "{escaped}"' if _needs_quotes(pair[2]) else pair[0]


def _untab(block: str) -> str:
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), block)


def _is_flow(value: str, brackets: str, kind: str) -> bool:
    try:
        root = parse(value, Limits()).root if value[0] + value[-1] == brackets else None
    except (YamlError, OverLimit):
        return False
    return root is not None and root.kind == kind


# The closing dashes need not start a line.
READER = Reader(r"---(?>\s*\n)(.*?)---\s*", Dialect(may_repeat=lambda key: True, merges=True), (_repair, _repair_crlf))
