"""Front matter, as the page reads it."""

import json

from hypothesis import given
from hypothesis import strategies as st
from texts import YAML

from mkdocs_skills_plugin.limits import Limits, OverLimit
from mkdocs_skills_plugin.parsing.fields import read_fields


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
