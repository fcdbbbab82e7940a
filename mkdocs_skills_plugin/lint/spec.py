"""The Agent Skills specification, as its reference validator, skills-ref 0.1.1, applies it."""

import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from ..limits import OverLimit
from ..parsing.document import Document
from ..parsing.yaml_nodes import YamlError, parse
from ..rules import Finding, Rule
from ..text import series
from .subject import Subject

SPEC_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
AGENT_KEYS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable", "disallowed-tools"),
    *("paths", "hooks", "model", "effort", "context", "agent", "shell"),
)
MAX_LINES = 500
_RULES = {"name": Rule.NAME, "description": Rule.DESCRIPTION, "compatibility": Rule.COMPATIBILITY}


def specification(subject: Subject) -> Iterator[Finding]:
    document, folder_name, limits = subject.skill.document, subject.skill.stem, subject.mount.tree.limits
    if subject.skill.kind == "command" or not (document.text or document.is_read):
        return
    if (lines := document.body.count("\n")) > MAX_LINES:
        message = f"The body has {lines:,} lines, and all of them enter the context. The advice is under {MAX_LINES}."
        line = document.text.count("\n", 0, document.body_start) + MAX_LINES + 1
        yield Finding(Rule.LONG_BODY, message, "Move the detail into reference files.", line)
    if document.block is None:
        fix = "Start the file with `name:` and `description:` between two lines of `---`."
        yield Finding(Rule.NO_FRONT_MATTER, "The file has no front matter.", fix)
        return
    for key, message, fix in _breaches(document, folder_name):
        yield Finding(_RULES[key], message, fix, document.line(key))
    if extra := [key for key in document.fields if key not in SPEC_KEYS and not _meant(key)]:
        message = f"Outside the specification: {series([f'`{key}`' for key in extra], 8)}."
        fix = "That is fine for agents. To pass the reference validator, move such keys under `metadata`."
        yield Finding(Rule.EXTRA_KEYS, message, fix, document.line(extra[0]))
    try:
        if not parse(document.block, limits).is_basic:
            message = (
                "The front matter uses brackets, anchors or tags: valid YAML, which the reference validator refuses."
            )
            yield Finding(Rule.STRICT_YAML, message, "Quote the value, or write the list one item a line.", 2)
    except (YamlError, OverLimit):
        pass  # already a finding of the document


def spelling(subject: Subject) -> Iterator[Finding]:
    document = subject.skill.document
    for key, field in document.fields.items():
        if (meant := _meant(key)) and meant not in document.fields:
            message = f"`{key}` looks like a slip for `{meant}`, and agents pass over keys that they do not know."
            yield Finding(Rule.MISSPELT_KEY, message, f"Rename it to `{meant}`.", field.line)


def _breaches(document: Document, folder_name: str) -> Iterator[tuple[str, str, str]]:
    values = {key: field.value for key, field in document.fields.items()}
    name = values.get("name")
    if not isinstance(name, str) or not name.strip():
        yield "name", "The specification requires a `name`, as text.", f"Add `name: {folder_name}`."
    else:
        name = unicodedata.normalize("NFKC", name.strip())
        if len(name) > 64 or name != name.lower() or not all(word.isalnum() for word in name.split("-")):
            fix = "Use at most 64 lower-case letters and digits, with single hyphens between words."
            yield "name", f"`{name[:80]}` is not a name that the specification allows.", fix
        elif name != unicodedata.normalize("NFKC", folder_name):
            message = f"The name `{name}` differs from its folder, `{folder_name}`. Agents disagree on which to use."
            yield "name", message, f"Write `name: {folder_name}`, or rename the folder."
    description = values.get("description")
    if not isinstance(description, str) or not description.strip():
        yield "description", "The specification requires a `description`, as text.", "Say what it does, and when."
    for key, most in (("description", 1024), ("compatibility", 500)):
        if isinstance(value := values.get(key), str) and len(value) > most:
            yield key, f"`{key}` has {len(value):,} characters. The specification allows {most:,}.", "Shorten it."
    if not isinstance(values.get("compatibility", ""), str):
        yield "compatibility", "`compatibility` must be text.", "Write it as one line."


@cache
def _meant(key: str) -> str | None:
    """Short keys must match letter for letter: `tags` or `agents` may well be the team's own."""
    known = (*SPEC_KEYS, *AGENT_KEYS)
    if key in known:
        return None
    plain = "".join(filter(str.isalnum, key[:40].lower()))
    spellings = {"".join(filter(str.isalnum, other)): other for other in known}
    for spelling, other in spellings.items():
        if sorted(spelling) == sorted(plain):
            return other
    near = get_close_matches(plain, [spelling for spelling in spellings if len(spelling) > 6], 1, 0.85)
    return spellings[near[0]] if near else None
