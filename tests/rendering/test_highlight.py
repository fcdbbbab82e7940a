"""Code becomes coloured HTML, within a time limit."""

import re
import signal

import pytest
from bs4 import BeautifulSoup

from mkdocs_skills_plugin.rendering.highlight import Highlighter
from mkdocs_skills_plugin.rendering.time_limit import within


def test_a_whole_file_has_an_anchor_for_each_line():
    code = 'echo "one\ntwo"\n\nls\n'

    page = BeautifulSoup(Highlighter().html("sh", code, with_anchors=True), "html.parser")

    assert [anchor["id"] for anchor in page.select("[id]")] == ["s-l1", "s-l2", "s-l3", "s-l4"]
    assert page.select_one("#s-l2").next_sibling == 'two"'
    assert page.text == code.rstrip()
    assert "id=" not in Highlighter().html("sh", code)


@pytest.mark.parametrize("system", ["posix", "windows"])
def test_a_pattern_that_never_ends_is_stopped_and_colouring_goes_on(system, monkeypatch):
    if system == "windows":
        monkeypatch.delattr(signal, "setitimer", raising=False)

    with pytest.raises(TimeoutError):
        within(0.1, re.findall, "(a+)+$", "a" * 64 + "!")

    assert '<span class="k">import</span>' in Highlighter().html("python", "import tea")
