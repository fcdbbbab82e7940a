"""Untrusted text for a person to read."""

from hypothesis import given
from hypothesis import strategies as st

from mkdocs_skills_plugin.text import reveal


@given(st.text(st.characters()))
def test_revealed_text_has_no_control_character(text):
    shown = reveal(text)
    assert shown.encode() is not None
    assert not any(character < " " or "\x7f" <= character <= "\x9f" for character in set(shown) - {"\n", "\t"})
