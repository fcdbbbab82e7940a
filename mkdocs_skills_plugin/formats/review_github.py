"""A review as GitHub annotations."""

from ..review import Flag, Review, headline
from ..text import one_line, reveal
from ..tree import join


def review_github(review: Review) -> str:
    """GitHub shows ten of a level, so errors are kept for what fails the gate."""
    if review.is_empty:
        return headline(review)[0] + "\n"
    failing = {(breach.path, breach.word) for breach in review.breaches}
    lines = [_annotation("notice", " ".join(headline(review)), title="Skills review")]
    lines += (_annotation("warning", notice, title="Not read") for notice in review.notices)
    for change in review.changes:
        skill = change.skill
        added = [Flag("added", f"A new {skill.kind}: {'; '.join(change.move_phrases())}.", ("added",))]
        for flag in [*change.problems, *change.flags, *added * (change.kind == "added")]:
            level = "error" if any((skill.path, word) in failing for word in flag.fires) else "warning"
            file = join(change.scan.snapshot.root, flag.path or skill.path)
            lines.append(
                _annotation(level, flag.message, file=file, line=str(flag.line), title=f"{skill.name}: {flag.code}")
            )
    return "\n".join(lines) + "\n"


def _annotation(level: str, message: str, **properties: str) -> str:
    def escaped(text: str) -> str:
        return reveal(text).replace("%", "%25").replace("\n", "%0A")

    pairs = (f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{escaped(one_line(message))}"
