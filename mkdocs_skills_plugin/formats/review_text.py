"""A review for a terminal."""

from collections.abc import Iterator

from click import style

from ..gate import Concern
from ..review import Change, Review, headline
from ..text import one_line, reveal, series, without_ci_commands

_MOST_FILES = 8
_COLOURS = {"added": "green", "removed": "red", "+": "green", "-": "red", "@": "cyan"}


def review_text(review: Review, patch: bool) -> str:
    return without_ci_commands("".join(line + "\n" for line in _lines(review, patch)))


def _lines(review: Review, patch: bool) -> Iterator[str]:
    yield from (style(one_line(sentence), bold=True) for sentence in headline(review))
    if review.is_empty:
        return
    yield from map(one_line, review.notices)
    yield ""
    for change in review.gravest_first:
        subject, origin = change.subject, f" (was {change.previous_path})" if change.previous_path else ""
        kind = style(f"{change.kind:9}", fg=_COLOURS.get(change.kind, "yellow"))
        yield f"{kind} {style(one_line(subject.name), bold=True)}  {one_line(change.place + origin)}"
        yield from (f"          {one_line(line)}" for line in _facts(change))
        for one in (*change.problems, *review.flags_of(change)):
            yield from _concern(change, one)
        for file in change.files if patch else ():
            yield from _diff(f"{file.name}, {file.phrase}. {file.note}", file.diff)
    yield "\n" + one_line(review.ownership) + "\n" if review.ownership else ""
    for text in review.announcements:
        yield one_line(f"{text.growth.label}: {text.growth}")
        yield from _diff("", text.diff) if patch else ()
    yield from (f"{growth.label}: {growth}" for growth in review.sizes)
    if not patch:
        yield style("Add --patch for the diff of each file and announcement.", dim=True)


def _concern(change: Change, one: Concern) -> Iterator[str]:
    mark = "!" if one.words and not one.accepted else "-"
    yield f"          {mark} " + one_line(f"{change.where(one)}: {one.text}")
    if one.edit and not one.accepted:
        yield from _diff("", one.edit.preview, indent=12)


def _facts(change: Change) -> Iterator[str]:
    yield from change.move_phrases()
    if change.words:
        marks = {" ": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
        yield "description: " + " ".join(marks[sign].format(words) for sign, words in change.words)
    if change.kind in ("modified", "renamed") and change.files:
        yield "files: " + series([f"{file.name} {file.phrase}" for file in change.files], _MOST_FILES)
        flagged = {flag.path for flag in change.flags if flag.code in ("script", "executable")}  # with their notes
        noted = [file for file in change.files if file.note and file.change == "modified" and file.path not in flagged]
        yield from (f"{file.name}: {file.note}" for file in noted[:_MOST_FILES])
    if change.owners and change.kind != "untouched":
        yield f"owners: {', '.join(change.owners)}"


def _diff(title: str, lines: list[str], indent: int = 4) -> Iterator[str]:
    if title:
        yield style(f"    {one_line(title)}", bold=True)
    yield from (" " * indent + "| " + style(reveal(line), fg=_COLOURS.get(line[0])) for line in lines)
