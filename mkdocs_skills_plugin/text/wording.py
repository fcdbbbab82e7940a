"""Pieces of our own sentences."""

import re
from collections.abc import Iterator, Sequence

from .invisible import one_line


def code_span(text: str, most: int = 200) -> str:
    """Untrusted text between backticks that it cannot end."""
    text = one_line(text.replace("`", "'"), most)
    return f"`{text}`" if text else ""


def split_code(sentence: str) -> Iterator[tuple[str, bool]]:
    """The parts of one of our sentences, and whether each stood between backticks."""
    for index, part in enumerate(re.split(r"`` (.+?) ``|`([^`]+)`", sentence)):
        if part:
            yield part, index % 3 > 0


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def series(words: Sequence[str], most: int = 0) -> str:
    if 0 < most < len(words):
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def tokens(characters: int) -> int:
    """An estimate, at four characters a token."""
    return round(characters / 4)
