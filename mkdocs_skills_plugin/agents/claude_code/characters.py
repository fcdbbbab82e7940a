"""Which characters Claude Code lets into its listing, and how wide it counts them."""

import re
import unicodedata
from functools import cache

import regex

from ...text import FLAG

_ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_INVISIBLE = (
    r"[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Cs}\p{Zl}\p{Zp}\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f"
    r"\uffa0\U0001107f\U00016fe4\U000e0100-\U000e01ef]"
)
_PICTURE = r"(?:[\p{Emoji}--\p{Emoji_Presentation}--\p{ASCII}]\ufe0f|\p{Emoji_Presentation}\p{Emoji_Modifier}?|\p{Emoji_Modifier_Base}\p{Emoji_Modifier})"
_EMOJI = rf"{FLAG}|[#*0-9]\ufe0f\u20e3|\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*"
# Inside an Arabic word, and after the virama of most Indic scripts.
_JOINER = (
    r"(?<=\p{Joining_Type=D}\p{Mn}?)\u200c(?=[\p{Joining_Type=D}\p{Joining_Type=R}])"
    r"|(?:(?<=[\u094d\u09cd\u0acd\u0b4d\u0c4d\u0ccd\u0d4d])[\u200c\u200d]|(?<=\u0dca)\u200d)(?=\p{Lo})"
)


@cache
def _unusual() -> regex.Pattern[str]:
    return regex.compile(rf"(?P<emoji>{_EMOJI})|{_JOINER}|(?P<run>{_INVISIBLE}+)", regex.V1)


def sanitise(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = _unusual().sub(lambda match: " " if match["run"] else match[0], _ANSI.sub("", text))
    return text.replace("<", "&lt;").replace(">", "&gt;")


def width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
        for character in _unusual().sub(lambda match: "  " if match["emoji"] else "", text)
        if unicodedata.category(character) not in ("Mn", "Me")
    )
