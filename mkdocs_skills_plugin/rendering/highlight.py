"""Code becomes coloured HTML."""

from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String

from ..text import reveal
from .html import marked
from .parts import anchor
from .time_limit import within

_MOST_CHARACTERS = 100_000
_SECONDS = 3  # for one block
MOST_FAILURES = 3  # then it gives up, so that many slow blocks cannot stall a build
_EXTENSIONS = {"h": "c", "pl": "perl", "m": "objc", "mjs": "js", "cjs": "js", "yml": "yaml", "jsonc": "json"}
# Pygments' own class names, but only those that get a colour: fewer spans make smaller pages.
_CLASSES = {
    Comment: "c",
    Keyword: "k",
    String: "s",
    Number: "m",
    Name.Function: "nf",
    Name.Class: "nf",
    Name.Decorator: "nf",
    Name.Builtin: "nb",
    Name.Tag: "nt",
    Name.Attribute: "nt",
    Name.Variable: "nv",
    Generic.Inserted: "gi",
    Generic.Deleted: "gd",
    Generic.Heading: "nt",
    Generic.Subheading: "nt",
}


class Highlighter:
    """A lexer can be made to backtrack without end, so each block has a time limit. Use it in a main thread."""

    def __init__(self) -> None:
        self.failures = 0

    def html(self, language: str, code: str, with_anchors: bool = False) -> str:
        """`with_anchors` is for a whole file, so that a link to `run.sh#L2` has somewhere to go."""
        inner = (self._try(language, code) or marked(code)).removesuffix("\n")
        if with_anchors:
            prefix, lines = anchor("L"), enumerate(inner.split("\n"), 1)
            inner = "\n".join(f'<a id="{prefix}{number}"></a>{line}' for number, line in lines)
        return f'<div class="highlight"><pre><code class="nohighlight">{inner}</code></pre></div>'

    def _try(self, language: str, code: str) -> str | None:
        if self.failures >= MOST_FAILURES or len(code) > _MOST_CHARACTERS or reveal(code) != code:
            return None
        if not _lexer(language):
            return None
        try:
            runs = within(_SECONDS, _runs, language, code)
        except Exception:  # whatever a lexer does, the code is still shown
            self.failures += 1
            return None
        if "".join(text for _, text in runs) != code:  # some lexers drop what they do not expect
            return None
        return "".join(
            f'<span class="{name}">{escape(text, False)}</span>' if name else escape(text, False) for name, text in runs
        )


def _runs(language: str, code: str) -> list[tuple[str, str]]:
    """The code in pieces, each with its class."""
    lexer = _lexer(language)
    tokens = groupby(lexer.get_tokens(code) if lexer else (), lambda token: _class(token[0]))
    return [(name, "".join([text for _, text in run])) for name, run in tokens]


@cache
def _languages() -> dict[str, str]:
    """By alias or file extension."""
    lexers = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    by_extension = {pattern[2:]: aliases[0] for aliases, patterns in lexers for pattern in patterns}
    by_alias = {alias: aliases[0] for aliases, _ in lexers for alias in aliases}
    return by_extension | by_alias | _EXTENSIONS | dict.fromkeys(("text", "txt", "raw"), "")


@cache
def _lexer(language: str) -> Lexer | None:
    name = _languages().get(language)
    return get_lexer_by_name(name, stripnl=False, ensurenl=False) if name else None


@cache
def _class(token: Any) -> str:
    return "" if token is None else _CLASSES.get(token) or _class(token.parent)
