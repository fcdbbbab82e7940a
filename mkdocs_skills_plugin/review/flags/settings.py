"""The check on an agent's settings file."""

import re
from collections.abc import Iterator

from ...text import code_span, decode
from ..grants import grants_in
from .flag import MOST_OF_A_KIND, Comparison, Flag, line_of


def grants(comparison: Comparison) -> Iterator[Flag]:
    """Adding a restriction, or dropping a permission, is no reach."""
    if comparison.after.kind != "settings" or not comparison.files:
        return
    path, [file] = comparison.after.path, comparison.after.files.values()
    old, new = (grants_in(side.tree, path, side.settings.get(path, ())) for side in (comparison.base, comparison.head))
    if new is None:
        if file.is_readable:
            yield Flag("not-reviewed", f"{code_span(path)} could not be checked: its syntax is not valid", file.path)
        return
    text, had, has = decode(file.read()), set(old or ()), set(new)
    added = [grant for grant in new if grant not in had and not grant.surely_restricts]
    for grant in added[:MOST_OF_A_KIND]:
        line = line_of(text, *grant.keys, max(re.split(r'["\\]', grant.value), key=len))
        yield Flag("settings", "A new setting that gives reach", file.path, line, (str(grant),))
    dropped = [grant for grant in old or () if grant not in has and grant.may_restrict]
    for grant in dropped[:MOST_OF_A_KIND]:
        yield Flag("settings", "A restriction is gone", file.path, comparison.files[0].first_line, (str(grant),))
