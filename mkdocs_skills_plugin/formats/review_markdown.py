"""The pull request comment."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from ..gate import Concern
from ..review import Change, Review, headline
from ..text import code_span, count, series
from .review_markdown_escapes import details, fenced, prose

MARKER = "<!-- mkdocs-skills-review -->"  # by which the workflow finds its own comment
MOST_BYTES = 60_000  # of rows. GitHub takes 65,536 characters


class _Section(NamedTuple):
    title: str
    rows: list[str]  # each is whole in itself, so any may be left out
    separator: str = "\n"


def review_markdown(review: Review) -> str:
    if review.is_empty:
        return prose(headline(review)[0]) + "\n"
    opening, sections = _opening(review), list(_sections(review))
    kept = _rows_that_fit(sections, MOST_BYTES - len(opening.encode()))
    blocks = [opening]
    for section, rows in zip(sections, kept, strict=True):
        if section.rows:
            blocks.append(f"#### {section.title}")
        if rows:
            blocks.append(section.separator.join(rows))
        if left_out := len(section.rows) - len(rows):
            blocks.append(f"*{left_out:,} more left out.*")
    if dropped := sum(len(section.rows) for section in sections) - sum(map(len, kept)):
        blocks.append(
            f"**Shortened to fit a comment:** {count(dropped, 'part')} left out."
            " The preview site and `mkdocs-skills diff` have everything."
        )
    return "\n\n".join(blocks) + "\n"


def _rows_that_fit(sections: list[_Section], room: int) -> list[list[str]]:
    """The first two sections share the room row by row. Each later one has what is left."""
    hidden, reach, *rest = ([(index, row) for row in section.rows] for index, section in enumerate(sections))
    kept: list[list[str]] = [[] for _ in sections]
    for index, row in chain(filter(None, chain.from_iterable(zip_longest(hidden, reach))), *rest):
        if (size := len(row.encode()) + 2) <= room:
            kept[index].append(row)
            room -= size
    return kept


def _opening(review: Review) -> str:
    first, *rest = map(prose, headline(review))
    blocks = [f"{MARKER}\n### Skills review", f"**{first}** {' '.join(rest)}".strip()]
    if words := [code_span(word) for word in dict.fromkeys(breach.word for breach in review.breaches)]:
        blocks.append(f"> [!CAUTION]\n> The gate fails on {series(words)}.")
    return "\n\n".join(blocks)


def _sections(review: Review) -> Iterator[_Section]:
    """In order of importance."""
    flags = [(change, flag) for change in review.changes for flag in change.flags if flag.code != "unowned"]
    flags.sort(key=lambda pair: (bool(pair[1].accepted), pair[1].code == "new-url"))
    yield _Section("Hidden text", [_concern(*pair) for pair in flags if pair[1].code == "hidden-text"])
    yield _Section("New reach", [_concern(*pair) for pair in flags if pair[1].code != "hidden-text"])
    yield _Section("Not read", [f"- {prose(notice)}" for notice in review.notices])
    moved = [f"- {code_span(one.subject.name)} ({one.kind}): {_moves(one)}" for one in review.moved]
    yield _Section("Status changes", moved)
    yield _Section("New problems", [_concern(change, one) for change in review.changes for one in change.problems])
    rows = [_row(change, review) for change in review.edited]
    yield _Section("Skills" if all(one.subject.skill for one in review.edited) else "Skills and other changes", rows)
    yield _Section("Owners", [prose(review.ownership)] if review.ownership else [])
    yield _Section("Size", [f"- {code_span(growth.label)}: {growth}" for growth in review.growths])
    yield _Section("Diffs", list(_diffs(review)), "\n\n")


def _concern(change: Change, one: Concern) -> str:
    row = f"- {code_span(change.subject.name)}, {code_span(change.where(one))}: {prose(one.text)}"
    if one.edit and not one.accepted:
        return row + "".join(f"\n  {line}" for line in fenced(one.edit.preview).split("\n"))
    return row


def _moves(change: Change) -> str:
    phrases = []
    for (before, after), moves in change.grouped_moves().items():
        agents = [
            (code_span(move.who.title) if move.who.setup else move.who.title)
            + (" (uncertain)" if move.is_uncertain else "")
            for move in moves
        ]
        phrases.append(f"{'' if before == 'absent' else before + ' → '}**{after}** in {series(agents)}")
    return "; ".join(phrases)


def _row(change: Change, review: Review) -> str:
    subject = change.subject
    what = code_span(subject.name) if subject.skill else f"{subject.noun} {code_span(subject.name)}"
    place = f" at {code_span(subject.path)}" if subject.path != subject.name else ""
    origin = f" from {code_span(change.previous_path)}" if change.previous_path else ""
    lines = [f"- **{change.kind.capitalize()}** {what}{place}{origin}"]
    if change.kind == "added":
        lines += [code_span(subject.description, 300), _moves(change)]
    elif change.words:
        marks = {" ": "{}", "-": "<del>{}</del>", "+": "<ins>**{}**</ins>"}
        lines.append(
            "Description: " + " ".join(marks[sign].format(code_span(words, 300)) for sign, words in change.words[:40])
        )
    if change.owners:
        lines.append(f"Owned by {series([code_span(owner) for owner in change.owners], 5)}")
    lines += (prose(flag.text) for flag in review.flags_of(change) if flag.code == "unowned")
    return "\n  - ".join(filter(None, lines))


def _diffs(review: Review) -> Iterator[str]:
    for text in review.announcements:
        if text.diff:
            yield details(f"The announcement to {code_span(text.growth.label)}", fenced(text.diff))
    for change in review.edited:
        for file in change.files:
            how = f"renamed from {code_span(file.previous_name or '')}" if file.change == "renamed" else file.change
            body = "\n\n".join(filter(None, [file.note, fenced(file.diff) if file.diff else ""]))
            yield details(
                f"{code_span(change.subject.name)}: {code_span(file.name)} {how}", body or "It is otherwise the same."
            )
