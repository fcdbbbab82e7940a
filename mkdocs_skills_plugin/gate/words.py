"""The words of `fail_on`."""

from collections.abc import Iterable

from ..errors import SkillsError, suggest
from ..rules import Rule

REVIEW_WORDS = ("added", "reach")
# The codes of a review's flags, the gravest first, and what a headline calls each.
FLAGS = {
    "hidden-text": "hidden text",
    "hooks": "commands that run by themselves",
    "inline-command": "commands that run by themselves",
    "server": "servers",
    "settings": "settings that give reach",
    "plugin-source": "sources of plugins",
    "executable": "scripts",
    "script": "scripts",
    "allowed-tools": "tools approved in advance",
    "subagent": "subagents",
    "now-automatic": "use by the model unasked",
    "symlink": "links",
    "new-url": "links",
    "not-reviewed": "content that could not be checked",
}
_WORDS = (
    *("ignored", "capped", "shadowed", "spec", "unowned", "error", "warning"),
    *REVIEW_WORDS,
    *dict.fromkeys(rule.code for rule in Rule),
)


def gate_words(words: Iterable[str], is_review: bool) -> frozenset[str]:
    for word in (chosen := list(words)):
        if word in REVIEW_WORDS and not is_review:
            raise SkillsError(f"The gate word `{word}` needs something to compare with. Use `diff`, or set `base`.")
        if word in FLAGS and word not in _WORDS:
            raise SkillsError(f"`{word}` is the code of a flag, not a gate word. Use `reach`, which fires on it.")
        if word not in _WORDS:
            raise SkillsError(f"`{word}` is not a gate word. {suggest(word, _WORDS)}")
    return frozenset(chosen)
