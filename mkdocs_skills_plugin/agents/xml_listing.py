"""The `<available_skills>` block that three agents write. Each escapes its own way, before it gets here."""

import re
from collections.abc import Iterable

from .driver import SentEntry

PATTERN = r"(?:\A|(?<=\n))(?:[^\n]+\n\n?){0,2}(<available_skills>\n.*</available_skills>)"
_ENTRY = re.compile(r"  <skill>\n    <name>(.*?)</name>\n.*?</location>\n  </skill>", re.S)


def entry(name: str, description: str, location: str | None) -> str:
    rows = {"name": name, "description": description, "location": location}
    return (
        "  <skill>\n"
        + "".join(f"    <{tag}>{text}</{tag}>\n" for tag, text in rows.items() if text is not None)
        + "  </skill>"
    )


def block(entries: Iterable[str]) -> str:
    text = "\n".join(filter(None, entries))
    return text and f"<available_skills>\n{text}\n</available_skills>"


def escape(text: str, apostrophe: str) -> str:
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ('"', "&quot;"), ("'", apostrophe)):
        text = text.replace(character, entity)
    return text


def entries(text: str) -> list[SentEntry]:
    return [SentEntry(match[1], match[0]) for match in _ENTRY.finditer(text)]


def without_bundled(text: str, _: object, repo: str) -> tuple[str, list[str]]:
    """The agent's own skills are those that lie outside the repository."""
    found = entries(text)
    bundled = [one for one in found if f"<location>{repo}/" not in one.text]
    return block(one.text for one in found if one not in bundled) if bundled else text, [one.name for one in bundled]
