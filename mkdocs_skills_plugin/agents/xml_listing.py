"""The `<available_skills>` block that three agents write. Each escapes its own way, before it gets here."""

from collections.abc import Iterable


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
