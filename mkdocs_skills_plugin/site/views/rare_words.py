"""The words that only a few skills have in their text. They find a skill whose description puts a task another way."""

from collections.abc import Mapping
from string import ascii_letters

_MOST_SHARE, _MOST_IN_A_SMALL_CATALOG = 0.05, 3  # of the rows: a commoner word tells little
_LENGTHS = range(4, 21)
_LETTERS_ONLY = bytes(ord(chr(byte).lower() if chr(byte) in ascii_letters else " ") for byte in range(256))


def rare_words(texts: Mapping[int, str]) -> str:
    """Lines such as `word:3,17`, with the numbers of the rows. The browser searches the one string, and builds nothing."""
    rows: dict[bytes, list[int]] = {}
    for number, text in texts.items():
        for word in set(text.encode(errors="replace").translate(_LETTERS_ONLY).split()):
            rows.setdefault(word, []).append(number)
    most = max(_MOST_SHARE * len(texts), _MOST_IN_A_SMALL_CATALOG)
    rare = sorted(word for word, numbers in rows.items() if len(numbers) <= most and len(word) in _LENGTHS)
    return "".join(f"\n{word.decode()}:{','.join(map(str, rows[word]))}" for word in rare)
