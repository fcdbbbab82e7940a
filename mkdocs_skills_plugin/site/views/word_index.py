"""How much each word weighs in each row, for the index's filter. It is worked out here so that a browser builds nothing.

The weights are BM25F's: a word's count in each field, times the field's boost, and less in a field that is long.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from string import ascii_lowercase

import regex

from .rows import Row

Index = dict[str, str]  # for a word, such as `3k17d`: a row, then a letter for the weight. scripts/terms.js reads it
Weights = Mapping[str, float]

_LABELS = ("tag", "category", "plugin", "source")
_LENGTHS_IN_TEXT = range(3, 21)
_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)).lower()
_MARK, _WORD = regex.compile(r"\p{M}"), regex.compile(r"[\p{L}\p{N}]+")


def described(rows: list[Row]) -> Index:
    """The words that say what a row is, by its place in the list."""
    fields = [
        _weights([row.name for row in rows], boost=2.5),
        _weights([f"{row.description} {row.when}" for row in rows]),
        _weights([" ".join(label for facet in _LABELS for label in row.facets[facet]) for row in rows]),
        _weights([row.outline for row in rows], boost=0.2),
    ]
    entries = _entries(enumerate(map(_summed, zip(*fields, strict=True))))
    return {word: "".join(some) for word, some in entries.items()}


def mentioned(texts: Mapping[int, str]) -> Index:
    """The words of skills' texts, by their rows' numbers. They find a skill whose description puts a task another way."""
    entries = _entries(zip(texts, _weights(list(texts.values()), boost=0.07, length_matters=0.9), strict=True))
    most = max(len(texts) // 2, 3)  # a commoner word tells little, and takes the most room
    return {
        word: "".join(some) for word, some in entries.items() if len(some) <= most and len(word) in _LENGTHS_IN_TEXT
    }


def _weights(texts: list[str], boost: float = 1, length_matters: float = 0.5) -> Iterator[Weights]:
    usual = sum(map(len, texts)) / max(len(texts), 1) or 1
    for text in texts:
        worth = boost / (1 - length_matters + length_matters * len(text) / usual)
        yield {word: worth * count for word, count in _words(text).items()}


def _words(text: str) -> Counter[str]:
    """Without case or accents, as scripts/terms.js reads what is typed. ASCII is split as bytes, many times faster."""
    counts = Counter(text.encode(errors="replace").translate(_SPACED).decode().split())
    for other in [word for word in counts if not word.isascii()]:
        times = counts.pop(other)
        for word in _WORD.findall(_MARK.sub("", unicodedata.normalize("NFD", other)).lower()):
            counts[word] += times
    return counts


def _summed(fields: Iterable[Weights]) -> Weights:
    total = defaultdict[str, float](float)
    for field in fields:
        for word, weight in field.items():
            total[word] += weight
    return total


def _entries(rows: Iterable[tuple[int, Weights]]) -> dict[str, list[str]]:
    entries = defaultdict[str, list[str]](list)
    for row, weights in rows:
        spelt = {weight: f"{row}{_letter(weight)}" for weight in set(weights.values())}
        for word, weight in weights.items():
            entries[word].append(spelt[weight])
    return entries


def _letter(weight: float) -> str:
    """`r` is 1, and every third letter doubles it."""
    return ascii_lowercase[min(max(round(3 * math.log2(weight)) + ascii_lowercase.index("r"), 0), 25)]
