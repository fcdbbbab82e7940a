"""Code becomes coloured HTML. Run as a worker: JSON in, JSON out.

It is a process of its own to use every core, and because a lexer can be made to backtrack without end.
"""

import json
import signal
import sys
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String

_SECONDS = 3  # of processor time, for one block
_MOST_STALLS = 3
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


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


@cache
def _class(token: Any) -> str:
    return "" if token is None else _CLASSES.get(token) or _class(token.parent)


def _colour(language: str, code: str) -> str:
    tokens = groupby(_lexer(language).get_tokens(code), lambda token: _class(token[0]))
    runs = [(name, "".join(text for _, text in run)) for name, run in tokens]
    if "".join(text for _, text in runs) != code:  # some lexers drop what they do not expect
        return escape(code)
    return "".join(f'<span class="{name}">{escape(text)}</span>' if name else escape(text) for name, text in runs)


def _stall(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    is_timed = hasattr(signal, "setitimer")
    if is_timed:
        signal.signal(signal.SIGVTALRM, _stall)
    results: list[str | None] = []
    for language, code in (blocks := json.load(sys.stdin)):
        try:
            if is_timed:
                signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
            results.append(_colour(language, code))
        except Exception:  # whatever a lexer does, the code is still shown
            results.append(None)
            if results.count(None) >= _MOST_STALLS:
                break
    if is_timed:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    json.dump(results + [None] * (len(blocks) - len(results)), sys.stdout)


if __name__ == "__main__":
    main()
