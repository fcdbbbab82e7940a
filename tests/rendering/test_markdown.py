"""Markdown becomes HTML."""

from bs4 import BeautifulSoup
from hypothesis import given
from texts import MARKDOWN

from mkdocs_skills_plugin.rendering.highlight import Highlighter
from mkdocs_skills_plugin.rendering.html import inert
from mkdocs_skills_plugin.rendering.markdown import render

TAGS = {
    *("p", "em", "strong", "del", "li", "ul", "ol", "blockquote", "div", "span", "mark", "pre", "code", "sup"),
    *("a", "br", "hr", "table", "thead", "tbody", "tr", "th", "td", "h2", "h3", "h4", "h5", "h6"),
}


@given(MARKDOWN)
def test_rendering_makes_only_our_own_elements(markdown):
    html = "".join(part for part in render(markdown, Highlighter().html).parts if isinstance(part, str))

    for element in BeautifulSoup(html, "html.parser").find_all():
        assert element.name in TAGS
        assert set(element.attrs) <= {"class", "id", "title", "start", "style", "tabindex", "href"}
        assert element.get("href", "#").startswith("#")
    assert "\u202e" not in html
    assert not set(inert(html)) & set("\n{`")
