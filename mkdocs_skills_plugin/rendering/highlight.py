"""Code becomes coloured HTML."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String

from ..text import reveal
from .html import marked

_MOST_CHARACTERS = 100_000
_SECONDS = 3  # of processor time, for one block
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

    def html(self, language: str, code: str) -> str:
        inner = (self._try(language, code) or marked(code)).removesuffix("\n")
        return f'<div class="highlight"><pre><code class="nohighlight">{inner}</code></pre></div>'

    def _try(self, language: str, code: str) -> str | None:
        if self.failures >= MOST_FAILURES or len(code) > _MOST_CHARACTERS or reveal(code) != code:
            return None
        if not (lexer := _lexer(language)):
            return None
        try:
            with _time_limit():
                tokens = groupby(lexer.get_tokens(code), lambda token: _class(token[0]))
                runs = [(name, "".join([text for _, text in run])) for name, run in tokens]
        except Exception:  # whatever a lexer does, the code is still shown
            self.failures += 1
            return None
        if "".join(text for _, text in runs) != code:  # some lexers drop what they do not expect
            return None
        return "".join(
            f'<span class="{name}">{escape(text, False)}</span>' if name else escape(text, False) for name, text in runs
        )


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


@contextmanager
def _time_limit() -> Iterator[None]:
    def stall(*_: object) -> None:
        raise TimeoutError

    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    signal.signal(signal.SIGVTALRM, stall)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
