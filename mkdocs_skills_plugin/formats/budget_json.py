"""`budget --json`. Its fields are public."""

from collections.abc import Sequence
from typing import Any

from ..advice.budget import Budget, Share
from ..advice.budget_ways import WayBack, ways_back
from .catalog_json import FORMAT, dump


def budget_json(budgets: Sequence[tuple[str, Budget]]) -> str:
    return dump({"format": FORMAT, "budgets": [_budget(*one) for one in budgets]})


def _budget(label: str, budget: Budget) -> dict[str, Any]:
    meter = budget.announcement.meter
    return {
        "of": label,
        "agent": budget.agent.id,
        **meter._asdict(),
        "left": -budget.over if meter.limit else None,
        "other": budget.other,
        "skills": [_share(share) | {"size": share.size, "status": share.verdict.status} for share in budget.shares],
        "plugins": [{"name": name, "size": size} for name, size in budget.by_plugin],
        "sources": [{"name": name, "size": size} for name, size in budget.by_source],
        "ways": list(map(_way, ways_back(budget))),
    }


def _share(share: Share) -> dict[str, Any]:
    return {"name": share.name, "source": share.scan.snapshot.source, "path": share.verdict.place.real.path}


def _way(way: WayBack) -> dict[str, Any]:
    details = {"length": way.length, "skills": list(map(_share, way.shares)), "options": way.options}
    return {"kind": way.kind, "message": way.message, "saves": way.saves, **details}
