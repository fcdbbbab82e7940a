"""The words of `fail_on`."""

from collections.abc import Iterable

from ..errors import SkillsError, suggest
from ..rules import Rule

REVIEW_WORDS = ("added", "reach")
_WORDS = (
    *("ignored", "capped", "shadowed", "spec", "unowned", "error", "warning"),
    *REVIEW_WORDS,
    *dict.fromkeys(rule.code for rule in Rule),
)


def gate_words(words: Iterable[str], is_review: bool) -> frozenset[str]:
    for word in (chosen := list(words)):
        if word in REVIEW_WORDS and not is_review:
            raise SkillsError(f"The gate word `{word}` needs something to compare with. Use `diff`, or set `base`.")
        if word not in _WORDS:
            raise SkillsError(f"`{word}` is not a gate word. {suggest(word, _WORDS)}")
    return frozenset(chosen)
