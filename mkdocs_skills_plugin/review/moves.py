"""How each agent's verdict on a skill changed."""

from collections import Counter
from collections.abc import Hashable

from ..agents import Status, Verdict
from ..catalog import AgentOrSetup, Catalog, Scan
from ..gate import can_fail_gate
from ..skills.skill import Skill
from .model import Move
from .side import Side
from .subject import Subject


def losers(catalog: Catalog) -> Counter[Hashable]:
    """How many skills lose each contest for room in a listing, or for a name."""
    return Counter(
        _contest(scan, skill, who, verdict)
        for scan in catalog.scans
        for skill in (*scan.skills.values(), *scan.excluded.values())
        for who, verdict in catalog.all_verdicts(scan, skill).items()
        if verdict.status in (Status.CAPPED, Status.SHADOWED)
    )


def _contest(scan: Scan, skill: Skill, who: AgentOrSetup, verdict: Verdict) -> Hashable:
    installed_with = (skill.plugin or skill.name) if who.once_installed else None
    name = verdict.name if verdict.status == Status.SHADOWED else None
    return who, who.setup or scan.snapshot.source, installed_with, verdict.status, name


def moves(
    base: Side, head: Side, before: Subject | None, after: Subject | None, more_losers: Counter[Hashable]
) -> list[Move]:
    old, new = (subject.skill if subject else None for subject in (before, after))
    were, are = base.verdicts(old), head.verdicts(new)
    swapped = {
        who
        for who, verdict in are.items()
        if verdict.status in (Status.CAPPED, Status.SHADOWED)
        and new
        and not more_losers[_contest(head.scan, new, who, verdict)]
    }
    return [Move(who, were.get(who), are.get(who), is_swap=who in swapped) for who in are | were]


def starts_to_load(catalog: Catalog, moves: list[Move]) -> bool:
    """No agent loaded it and now one does, in this repository or once it is installed."""
    gating = [move for move in moves if can_fail_gate(catalog, move.who)]
    here = [move for move in gating if not move.who.once_installed]
    unloaded = {"ignored", "absent"}
    return any(
        {move.states[0] for move in some} <= unloaded and {move.states[1] for move in some} - unloaded
        for some in (here, gating)
    )
