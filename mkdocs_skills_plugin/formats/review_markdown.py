"""The pull request comment. Whatever comes from a skill stands in a code span or a fence that it cannot end."""

import re
from collections.abc import Iterator

from ..review import Change, Review, headline
from ..text import code_span, count, one_line, reveal, series, split_code

MARKER = "<!-- mkdocs-skills-review -->"  # by which the workflow finds its own comment
MOST_BYTES = 60_000  # GitHub takes 65,536 characters
_MOST_ROWS = 40


def review_markdown(review: Review) -> str:
    if review.is_empty:
        return headline(review)[0] + "\n"
    kept, size, dropped = [], 0, 0
    for block in _blocks(review):
        if size + len(block.encode()) + 2 > MOST_BYTES:
            dropped += 1
        else:
            kept.append(block)
            size += len(block.encode()) + 2
    if dropped:
        kept.append(
            f"**Shortened to fit a comment:** {count(dropped, 'part')} left out. The preview site and `mkdocs-skills diff` have everything."
        )
    return "\n\n".join(kept) + "\n"


def _blocks(review: Review) -> Iterator[str]:
    """In order of importance. Each is whole in itself, so any may be left out."""
    first, *rest = map(_prose, headline(review))
    yield f"{MARKER}\n### Skills review\n\n**{first}** {' '.join(rest)}".strip()
    if review.breaches:
        words = [code_span(word) for word in dict.fromkeys(breach.word for breach in review.breaches)]
        yield f"> [!CAUTION]\n> The gate fails on {series(words)}."
    yield from (f"> [!WARNING]\n> {_prose(notice)}" for notice in review.notices)
    yield from _section(
        "Status changes", [f"- {code_span(one.skill.name)} ({one.kind}): {_moves(one)}" for one in review.moved]
    )
    rows = [
        f"- {code_span(change.skill.name)}: {_prose(flag.message)}"
        for change in review.changes
        for flag in change.problems
    ]
    yield from _section("New problems", rows)
    for title, word in (("Hidden text", "hidden-text"), ("New reach", "reach")):
        flagged = [(change, flag) for change in review.changes for flag in change.flags if flag.fires[:1] == (word,)]
        yield from _section(
            title, [f"- {code_span(change.skill.name)}: {_prose(flag.message)}" for change, flag in flagged]
        )
    yield from _section("Skills", [_row(change, review) for change in review.edited])
    yield from [_prose(review.ownership)] if review.ownership else ()
    growths = [*(text.growth for text in review.announcements), *review.sizes]
    yield from _section("Size", [f"- {code_span(growth.label)}: {growth}" for growth in growths])
    for text in review.announcements:
        yield _details(f"The announcement to {code_span(text.growth.label)}", _fenced(text.diff))
    for change in review.edited:
        for file in change.files:
            yield _details(
                f"{code_span(change.skill.name)}: {code_span(file.name)} {file.change}", file.note or _fenced(file.diff)
            )


def _section(title: str, rows: list[str]) -> Iterator[str]:
    for start in range(0, len(rows), _MOST_ROWS):
        yield (f"#### {title}\n\n" if not start else "") + "\n".join(rows[start : start + _MOST_ROWS])


def _moves(change: Change) -> str:
    return "; ".join(
        f"{'' if before == 'absent' else before + ' → '}**{after}** in "
        + series([code_span(move.who.title) if move.who.setup else move.who.title for move in moves])
        for (before, after), moves in change.grouped_moves().items()
    )


def _row(change: Change, review: Review) -> str:
    skill = change.skill
    origin = f" from {code_span(change.before.path)}" if change.before and change.kind == "renamed" else ""
    lines = [f"- **{change.kind.capitalize()}** {code_span(skill.name)} at {code_span(skill.path)}{origin}"]
    if change.kind == "added":
        lines += [code_span(skill.description, 300) if skill.description else "No description", _moves(change)]
    elif change.words:
        marks = {" ": "{}", "-": "<del>{}</del>", "+": "<ins>**{}**</ins>"}
        lines.append(
            "Description: " + " ".join(marks[sign].format(code_span(words, 300)) for sign, words in change.words[:40])
        )
    if change.owners:
        lines.append(f"Owned by {series([code_span(owner) for owner in change.owners], 5)}")
    lines += (_prose(flag.message) for flag in review.flags_of(change) if flag.code == "unowned")
    return "\n  - ".join(lines)


def _details(summary: str, body: str) -> str:
    # The blank lines make the summary Markdown, in which a code span holds.
    return f"<details><summary>\n\n{summary}\n\n</summary>\n\n{body}\n\n</details>"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _fenced(lines: list[str]) -> str:
    # Each line of a diff starts with a mark, and a space is one: the fence must outrun what follows it.
    text = re.sub("`{20,}", "`" * 20, reveal("\n".join(lines)))
    return f"{_ticks(text, 3)}diff\n{text}\n{_ticks(text, 3)}"


def _prose(sentence: str) -> str:
    """Our own words stay prose. A name with a backtick in it can spill out of its span, so anything else is code too."""
    parts = []
    for part, is_code in split_code(one_line(sentence)):
        if is_code:
            parts.append(code_span(part, 400))
        elif _is_plain(part):
            parts.append(part)
        else:
            parts.append(f" {code_span(part, 400)} ")
    return "".join(parts)


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(r"(?:[^\W_]|[ ,;()'/]|[.:](?= |$)|(?<= )\.(?=git)|(?<=[a-z])-(?=[a-z]))*", text))
