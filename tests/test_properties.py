"""Seeded and quick. `--hypothesis-profile long` fuzzes at length."""

import json
from collections import Counter

from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from mkdocs_skills_plugin.limits import Limits, OverLimit
from mkdocs_skills_plugin.rendering.highlight import Highlighter
from mkdocs_skills_plugin.rendering.html import inert
from mkdocs_skills_plugin.rendering.markdown import render
from mkdocs_skills_plugin.review.as_markdown import _fenced, _prose
from mkdocs_skills_plugin.review.diffs import line_diff
from mkdocs_skills_plugin.site.urls import unique_slugs
from mkdocs_skills_plugin.skills.fields import read_fields
from mkdocs_skills_plugin.skills.markdown import events, outline
from mkdocs_skills_plugin.text import reveal


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=30).map("".join)


YAML = made_of(
    "name",
    "description",
    ": ",
    ":",
    "\n",
    "  ",
    "\t",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "'",
    '"',
    "\\",
    "&a ",
    "*a",
    "|",
    ">-",
    " #",
    "<<",
    "!!x ",
    "? ",
    "---",
)
MARKDOWN = made_of(
    *(
        "\n",
        "\n\n",
        "# ",
        "> ",
        "- ",
        "1. ",
        "    ",
        "```",
        "`",
        "*",
        "**",
        "~~",
        "[",
        "]",
        "](",
        ")",
        "![",
        "]: ",
        "[^",
        "|",
        "\n|-|\n",
    ),
    *(
        "<",
        ">",
        "<script>",
        "<!--",
        "-->",
        '"',
        " onx=",
        "&#60;",
        "javascript:",
        "https://a",
        "\u202e",
        "[!NOTE]",
        "[x] ",
        "@a",
        "#1",
        "{{",
    ),
)
TAGS = {
    "p",
    "em",
    "strong",
    "del",
    "li",
    "ul",
    "ol",
    "blockquote",
    "div",
    "span",
    "mark",
    "pre",
    "code",
    "sup",
    "a",
    "br",
    "hr",
}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "h2", "h3", "h4", "h5", "h6"}


@given(YAML)
def test_any_front_matter_gives_fields_or_findings_on_its_own_lines(block):
    try:
        fields, findings = read_fields(block, 2, Limits())
    except OverLimit:
        return
    assert all(2 <= one.line <= block.count("\n") + block.count("\r") + 3 for one in [*fields.values(), *findings])


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_a_quoted_description_is_read_back_whole(text):
    fields, findings = read_fields(f"description: {json.dumps(text, ensure_ascii=False)}\n", 2, Limits())
    assert (fields["description"].value, findings) == (text, [])


@given(MARKDOWN)
def test_rendering_makes_only_our_own_elements(markdown):
    html = "".join(part for part in render(markdown, Highlighter().html).parts if isinstance(part, str))

    for element in BeautifulSoup(html, "html.parser").find_all():
        assert element.name in TAGS
        assert set(element.attrs) <= {"class", "id", "title", "start", "style", "tabindex", "href"}
        assert element.get("href", "#").startswith("#")
    assert "\u202e" not in html
    assert not set(inert(html)) & set("\n{`")


@given(MARKDOWN)
def test_what_is_hidden_has_a_line_in_the_file(markdown):
    assert all(1 <= hidden.line <= markdown.count("\n") + 1 for hidden in outline(markdown, 1).hidden)


@given(MARKDOWN)
def test_the_comment_has_nothing_live(text):
    prose = [event for event, _ in events(f"Note: {_prose(f'It names `{text}` and {text}.')}")][1:-1]
    assert all(set(event) <= {"Text", "Code"} for event in prose)
    assert not any(mark in event.get("Text", "") for event in prose for mark in ("@", "#", "://", "www."))
    fenced = [event for event, _ in events(_fenced([" " + line for line in text.split("\n")]) + "\n\nend")]
    assert fenced[-4:] == [{"End": "CodeBlock"}, {"Start": "Paragraph"}, {"Text": "end"}, {"End": "Paragraph"}]
    assert len(fenced) == 6


@given(made_of("a\n", "b\n", "c\n" * 6), made_of("a\n", "b\n", "c\n" * 6))
def test_a_diff_accounts_for_every_line(before, after):
    diff = line_diff(before + ".", after + ".")
    old, new = (Counter(text.split("\n")) for text in (before + ".", after + "."))
    removed, added = (Counter(line[1:] for line in diff if line[0] == sign) for sign in "-+")
    assert old - removed + added == new
    assert bool(diff) == (before != after)


@given(st.text(st.characters()))
def test_revealed_text_has_no_control_character(text):
    shown = reveal(text)
    assert shown.encode() is not None
    assert not any(character < " " or "\x7f" <= character <= "\x9f" for character in set(shown) - {"\n", "\t"})


@given(st.lists(made_of("a", "A", "-", ".", "/", "é"), unique=True))
def test_slugs_never_collide_or_climb(names):
    slugs = list(unique_slugs({name: name for name in names}, dots=True).values())
    assert len(set(slugs)) == len(names)
    assert all(slug[0].isalnum() and "/" not in slug for slug in slugs)
