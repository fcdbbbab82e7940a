"""Differences between texts."""

from collections import Counter

from hypothesis import given
from texts import made_of

from mkdocs_skills_plugin.review.text_diffs import line_diff


@given(made_of("a\n", "b\n", "c\n" * 6), made_of("a\n", "b\n", "c\n" * 6))
def test_a_diff_accounts_for_every_line(before, after):
    diff = line_diff(before + ".", after + ".")
    old, new = (Counter(text.split("\n")) for text in (before + ".", after + "."))
    removed, added = (Counter(line[1:] for line in diff if line[0] == sign) for sign in "-+")
    assert old - removed + added == new
    assert bool(diff) == (before != after)
