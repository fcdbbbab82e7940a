"""Who takes the room in an agent's listing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..agents import Agent, Announcement, Mount, Verdict
from ..catalog import Scan, shown
from ..skills.skill import Skill


class Share(NamedTuple):
    size: int  # of its whole entry, in the meter's unit
    verdict: Verdict
    scan: Scan
    skill: Skill | None  # none if `exclude` keeps it off the site

    @property
    def name(self) -> str:
        return self.verdict.name or (self.skill.name if self.skill else self.verdict.place.path)

    @property
    def plugin(self) -> str | None:
        return self.skill.plugins[0].name if self.skill and self.skill.plugins else None


@dataclass(frozen=True)
class Budget:
    agent: Agent
    announcement: Announcement
    shares: list[Share]  # the largest first

    @property
    def over(self) -> int:
        """Negative where there is room left, and zero where there is no limit."""
        used, limit, _ = self.announcement.meter
        return used - limit if limit else 0

    @property
    def other(self) -> int:
        """What the agent's own skills and its fixed text take."""
        return max(self.announcement.meter.used - sum(share.size for share in self.shares), 0)

    @property
    def by_plugin(self) -> list[tuple[str, int]]:
        return _totals((share.plugin, share.size) for share in self.shares)

    @property
    def by_source(self) -> list[tuple[str, int]]:
        return _totals((share.scan.snapshot.source, share.size) for share in self.shares)


def budget_of(agent: Agent, announcement: Announcement, mounts: Mapping[Mount, Scan]) -> Budget:
    costs = announcement.costs if announcement.meter.used else {}
    entries = shown(announcement, dict(mounts))
    shares = [Share(costs[one.place], one, scan, skill) for one, scan, skill in entries if one.place in costs]
    return Budget(agent, announcement, sorted(shares, key=lambda share: -share.size))


def _totals(sizes: Iterable[tuple[str | None, int]]) -> list[tuple[str, int]]:
    totals: Counter[str] = Counter()
    for name, size in sizes:
        if name:
            totals[name] += size
    return totals.most_common()
