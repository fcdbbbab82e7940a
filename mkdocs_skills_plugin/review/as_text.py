"""A review for a terminal, and as GitHub annotations."""

from collections.abc import Iterator

from click import style

from ..skills.findings import Severity
from ..text import one_line, reveal, series
from ..tree import join
from .headline import headline
from .model import Change, Review

_COLOURS = {"added": "green", "removed": "red", "+": "green", "-": "red", "@": "cyan"}


def as_text(review: Review, patch: bool) -> str:
    return "".join(line + "\n" for line in _lines(review, patch))


def _lines(review: Review, patch: bool) -> Iterator[str]:
    yield from (style(one_line(sentence), bold=True) for sentence in headline(review))
    if review.is_empty:
        return
    yield from map(one_line, review.notices)
    yield ""
    for change in sorted(review.changes, key=lambda change: not any(move.is_loss for move in change.moves)):
        origin = f" (was {change.before.path})" if change.before and change.kind == "renamed" else ""
        kind = style(f"{change.kind:9}", fg=_COLOURS.get(change.kind, "yellow"))
        yield f"{kind} {style(one_line(change.skill.name), bold=True)}  {one_line(change.skill.path + origin)}"
        yield from (f"          {one_line(line)}" for line in _facts(change))
        for file in change.files if patch else ():
            yield from _diff(f"{file.name}, {file.change}. {file.note}", file.diff)
    yield ""
    for text in review.announcements:
        yield one_line(f"{text.growth.label}: {text.growth}")
        yield from _diff("", text.diff) if patch else ()
    yield from (f"{growth.label}: {growth}" for growth in review.sizes)
    if not patch:
        yield style("Add --patch for the diff of each file and announcement.", dim=True)


def _moves(change: Change) -> Iterator[str]:
    for (before, after), moves in change.grouped_moves().items() if change.after else ():
        yield f"{'' if before == 'absent' else before + ' → '}{after} in {series([move.listener.title for move in moves])}"


def _facts(change: Change) -> Iterator[str]:
    yield from _moves(change)
    if change.words:
        marks = {" ": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
        yield "description: " + " ".join(marks[sign].format(words) for sign, words in change.words)
    if change.kind in ("modified", "renamed") and change.files:
        yield "files: " + series([f"{file.name} {file.change}" for file in change.files], 8)
    if change.owners and change.kind != "untouched":
        yield f"owners: {', '.join(change.owners)}"
    yield from (f"! {flag.message}" for flag in change.flags)


def _diff(title: str, lines: list[str]) -> Iterator[str]:
    if title:
        yield style(f"    {one_line(title)}", bold=True)
    # The bar keeps a line from starting with `::`, which a CI runner would obey.
    yield from ("    | " + style(reveal(line), fg=_COLOURS.get(line[0])) for line in lines)


def as_annotations(review: Review) -> str:
    """GitHub shows ten of a level, so errors are kept for what fails the gate."""
    if review.is_empty:
        return headline(review)[0] + "\n"
    failing = {(breach.path, breach.word) for breach in review.breaches}
    lines = [_annotation("notice", " ".join(headline(review)), title="Skills review")]
    lines += (_annotation("warning", notice, title="Not read") for notice in review.notices)
    for change in review.changes:
        skill, known = (
            change.skill,
            {(one.code, one.message) for one in change.before.findings} if change.before else set(),
        )
        notes = [(flag.word, flag.code, flag.message, flag.path or skill.path, flag.line) for flag in change.flags]
        if change.kind == "added":
            notes.append(("added", "added", f"A new {skill.kind}: {'; '.join(_moves(change))}.", skill.path, 1))
        for (before, after), moves in change.grouped_moves().items():
            if (verdict := moves[0].after) and (moves[0].is_loss or verdict.is_problem):
                listeners = series([move.listener.title for move in moves])
                notes.append(
                    (after, after, f"{before} → {after} in {listeners}. {verdict.message} {verdict.fix}", skill.path, 1)
                )
        for one in skill.findings if change.after else ():
            if (one.code, one.message) not in known and one.severity != Severity.NOTE and one.code != "hidden-text":
                path = join(skill.folder or "", one.file) if one.file else skill.path
                notes.append((one.code.split("-")[0], one.code, f"{one.message} {one.fix}", path, one.line))
        for word, code, message, path, line in notes:
            level = "error" if (skill.path, word) in failing else "warning"
            file = join(change.scan.snapshot.root, path)
            lines.append(_annotation(level, message, file=file, line=str(line), title=f"{skill.name}: {code}"))
    return "\n".join(lines) + "\n"


def _annotation(level: str, message: str, **properties: str) -> str:
    def escaped(text: str) -> str:
        return reveal(text).replace("%", "%25").replace("\n", "%0A")

    pairs = (f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{escaped(one_line(message))}"
