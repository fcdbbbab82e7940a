"""Checks on an agent's settings file."""

import re
from collections.abc import Iterator

from ...parsing.document import Document
from ...text import code_span, decode
from ..grants import grants_in, is_reach_as_a_whole
from .flag import MOST_OF_A_KIND, Comparison, Flag, line_of

_OF_RULES = re.compile(r"\.rules$|/policies/")


def settings(comparison: Comparison) -> Iterator[Flag]:
    if comparison.after.kind == "settings" and comparison.files:
        declared = (comparison.base.settings | comparison.head.settings)[comparison.after.path]
        yield from _whole_file(comparison) if is_reach_as_a_whole(declared) else _grants(comparison)


def _grants(comparison: Comparison) -> Iterator[Flag]:
    """Adding a restriction, or dropping a permission, is no reach."""
    path, [file] = comparison.after.path, comparison.after.files.values()
    old, new = (grants_in(side.tree, path, side.settings.get(path, ())) for side in (comparison.base, comparison.head))
    if new is None:
        if file.is_readable:
            yield Flag("not-reviewed", f"{code_span(path)} could not be checked: its syntax is not valid", file.path)
        return
    text, had, has = decode(file.read()), set(old or ()), set(new)
    added, dropped = [grant for grant in new if grant not in had], [grant for grant in old or () if grant not in has]
    replaced, replacing = ({grant.keys: grant for grant in grants} for grants in (dropped, added))
    wider = [one for one in added if not one.restricts and not one.is_stricter_than(replaced.get(one.keys, one))]
    for grant in wider[:MOST_OF_A_KIND]:
        line = line_of(text, *grant.keys, max(re.split(r'["\\]', grant.value), key=len))
        yield Flag("settings", "A new setting that gives reach", file.path, line, (str(grant),))
    lifted = [one for one in dropped if one.restricts and not replacing.get(one.keys, one).is_stricter_than(one)]
    for grant in lifted[:MOST_OF_A_KIND]:
        yield Flag("settings", "A restriction is gone", file.path, comparison.files[0].first_line, (str(grant),))


def _whole_file(comparison: Comparison) -> Iterator[Flag]:
    """As with a skill, new wording in a prompt is no reach."""
    before, after, change = comparison.before, comparison.after, comparison.files[0]
    if change.change == "removed":
        if _OF_RULES.search(after.path):
            yield Flag("settings", "A file of rules is gone, with any restrictions in it", change.path)
        return
    old, new = before and before.document(change.name), after.document(change.name)
    if not old or not new or _all_but_wording(old) != _all_but_wording(new):
        message = f"A {'changed' if before else 'new'} file that an agent runs, or takes tools or rules from"
        yield Flag("settings", message, change.path, change.first_line)


def _all_but_wording(document: Document) -> list[str]:
    """The front matter counts as it is written too, since an agent may read it otherwise than we do."""
    lines = [line for line in (document.block or "").split("\n") if not line.startswith("description:")]
    return [*document.fields, *lines, *(command.text for command in document.outline.commands)]
