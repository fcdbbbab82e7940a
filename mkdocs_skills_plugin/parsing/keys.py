"""The keys of front matter, the slips in spelling them, and how `paths` is written."""

import re
from difflib import get_close_matches
from functools import lru_cache

from .data_files import strings

SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
AGENT_KEYS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable", "disallowed-tools"),
    *("paths", "hooks", "model", "effort", "context", "agent", "shell"),
)
OLDER_KEYS = ("globs",)  # still read, but never advised as the key that a slip meant
PROSE_KEYS = ("description", "when_to_use", "compatibility")
TEXT_KEYS = ("name", "argument-hint", *PROSE_KEYS)
LIST_KEYS = ("allowed-tools", "disallowed-tools", "paths", "arguments")
KEYS = (*SPEC_KEYS, *AGENT_KEYS)
_BY_LETTERS = {"".join(filter(str.isalnum, key)): key for key in KEYS}


def is_known(key: str) -> bool:
    """Spelt rightly or not."""
    return key in KEYS or meant_key(key) is not None


@lru_cache(maxsize=4096)
def meant_key(key: str) -> str | None:
    """Short keys must match letter for letter: `tags` or `agents` may well be the team's own."""
    if key in KEYS:
        return None
    letters = "".join(filter(str.isalnum, key[:40].lower()))
    for spelling, other in _BY_LETTERS.items():
        if sorted(spelling) == sorted(letters):
            return other
    near = get_close_matches(letters, [spelling for spelling in _BY_LETTERS if len(spelling) > 6], 1, 0.85)
    return _BY_LETTERS[near[0]] if near else None


def path_patterns(value: object) -> list[str]:
    """The value of `paths`, split at each comma that is not between braces. The parts are not trimmed."""
    return [part for text in strings(value) for part in re.split(r",(?![^{}]{0,200}\})", text)]
