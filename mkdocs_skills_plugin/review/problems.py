"""What is wrong after a change, and was not before."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..gate import Concern, skill_finding, verdict_concerns
from ..rules import Rule, Severity
from ..skills.skill import Skill
from .moves import Move
from .side import Side
from .subjects.subject import ReviewSubject


def problems(
    base: Side, head: Side, before: ReviewSubject | None, after: ReviewSubject, moves: list[Move]
) -> Iterator[Concern]:
    yield from _worse(_of_files(base, before), _of_files(head, after))
    if not (skill := after.skill):
        return
    worse = {move.who: move.after for move in moves if move.after and move.is_worse}
    yield from verdict_concerns(head.catalog, skill, worse)
    if any(move.is_newly_rejected for move in moves):
        yield from (skill_finding(skill, one) for one in skill.findings if one.rule is Rule.NOT_LOADED)
    for one in _worse(_findings(before.skill if before else None), _findings(skill)):
        # The change that mends a fault cannot also remove its `accept` from the base.
        yield replace(one, words=()) if one.code == Rule.UNUSED_ACCEPT.code else one


def _findings(skill: Skill | None) -> list[Concern]:
    """Hidden text is a flag, and a refusal goes by the verdicts."""
    if not skill:
        return []
    return [skill_finding(skill, one) for one in skill.findings if one.rule not in (Rule.HIDDEN_TEXT, Rule.NOT_LOADED)]


def _of_files(side: Side, subject: ReviewSubject | None) -> list[Concern]:
    if not subject or subject.skill:
        return []
    paths = dict.fromkeys([subject.path, *subject.paths])
    return [concern for path in paths for concern in side.concerns.get(path, ())]


def _worse(before: Iterable[Concern], after: Iterable[Concern]) -> Iterator[Concern]:
    """Those that are not just an earlier one again, or a milder form of it."""
    known = Counter((one.code, one.key, one.severity) for one in before)
    gravest_first = list(Severity)
    for one in after:
        as_grave = gravest_first[: gravest_first.index(one.severity) + 1]
        if earlier := next((level for level in reversed(as_grave) if known[one.code, one.key, level]), None):
            known[one.code, one.key, earlier] -= 1
        else:
            yield one
