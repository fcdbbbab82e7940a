"""What is wrong with a skill after a change, and was not before."""

from collections.abc import Iterator

from ..rules import SPECIFICATION, Severity
from ..skills.skill import Skill
from ..text import series
from ..tree import join
from .model import Flag, Move

_SAID_ELSEWHERE = ("hidden-text", "not-loaded")  # by a flag, and by a verdict


def problems(before: Skill | None, after: Skill, moves: list[Move]) -> Iterator[Flag]:
    groups: dict[tuple[str, str, int], list[str]] = {}
    for move in moves:
        if (verdict := move.after) and (move.is_new_problem or (move.is_loss and verdict.shortened)):
            why = f"{verdict.message} {verdict.fix}".strip()
            groups.setdefault((move.states[1], why, verdict.rejected_at or 1), []).append(move.who.title)
    for (state, why, line), agents in groups.items():
        yield Flag(state, f"{state.capitalize()} in {series(agents)}. {why}", (state,), line=line)
    known = {(one.code, one.file, one.message) for one in (before.findings if before else ())}
    for one in after.findings:
        if (
            (one.code, one.file, one.message) not in known
            and one.severity != Severity.NOTE
            and one.code not in _SAID_ELSEWHERE
        ):
            path = one.file and join(after.folder or "", one.file)
            fires = ("spec",) if one.rule in SPECIFICATION else ()
            yield Flag(one.code, f"{one.message} {one.fix}", fires, path, one.line)
