"""The pull request comment."""

from hypothesis import given
from texts import MARKDOWN

from mkdocs_skills_plugin.formats.inert_markdown import fenced, prose
from mkdocs_skills_plugin.parsing.markdown import events


@given(MARKDOWN)
def test_the_comment_has_nothing_live(text):
    line = [event for event, _ in events(f"Note: {prose(f'It names `{text}` and {text}.')}")][1:-1]
    assert all(set(event) <= {"Text", "Code"} for event in line)
    assert not any(mark in event.get("Text", "") for event in line for mark in ("@", "#", "://", "www."))
    block = [event for event, _ in events(fenced([" " + line for line in text.split("\n")]) + "\n\nend")]
    assert block[-4:] == [{"End": "CodeBlock"}, {"Start": "Paragraph"}, {"Text": "end"}, {"End": "Paragraph"}]
    assert len(block) == 6
