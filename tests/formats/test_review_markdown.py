"""The pull request comment."""

from hypothesis import given
from texts import MARKDOWN

from mkdocs_skills_plugin.formats.review_markdown import _fenced, _prose
from mkdocs_skills_plugin.parsing.markdown import events


@given(MARKDOWN)
def test_the_comment_has_nothing_live(text):
    prose = [event for event, _ in events(f"Note: {_prose(f'It names `{text}` and {text}.')}")][1:-1]
    assert all(set(event) <= {"Text", "Code"} for event in prose)
    assert not any(mark in event.get("Text", "") for event in prose for mark in ("@", "#", "://", "www."))
    fenced = [event for event, _ in events(_fenced([" " + line for line in text.split("\n")]) + "\n\nend")]
    assert fenced[-4:] == [{"End": "CodeBlock"}, {"Start": "Paragraph"}, {"Text": "end"}, {"End": "Paragraph"}]
    assert len(fenced) == 6
