"""What a Markdown text holds besides prose."""

from hypothesis import given
from texts import MARKDOWN

from mkdocs_skills_plugin.parsing.markdown import outline


@given(MARKDOWN)
def test_what_is_hidden_has_a_line_in_the_file(markdown):
    assert all(1 <= hidden.line <= markdown.count("\n") + 1 for hidden in outline(markdown, 1).hidden)
