"""The picture of a budget, on an announcement's page."""

from dataclasses import dataclass, field

from msgspec import Struct

from ...advice.budget import Budget, Share
from ...advice.budget_ways import ways_back
from ...text import one_line
from .context import Context, Link

_MOST_BARS = 10


class Bar(Struct):
    label: Link
    size: int


class WayView(Struct):
    message: str
    adds: bool
    saves: int
    names: list[str]


@dataclass(frozen=True)
class Ways:
    """Trying them is costly, so it waits until the page is written. `depends_on` stands for them in its key."""

    depends_on: object
    budget: Budget = field(repr=False)

    def tried(self) -> list[WayView]:
        return [
            WayView(
                way.message,
                way.kind == "setting",
                way.saves,
                [] if way.kind == "trim" else [one.name for one in way.shares],
            )
            for way in ways_back(self.budget)
        ]


class BudgetView(Struct):
    over: int
    bars: dict[str, list[Bar]]  # by heading
    ways: Ways | None


def budget_view(context: Context, budget: Budget) -> BudgetView | None:
    announcement = budget.announcement
    if not announcement.meter.limit or not budget.shares:
        return None
    is_even = len({share.size for share in budget.shares}) == 1 < len(budget.shares)
    own = [Bar(Link(f"{budget.agent.title}'s own skills and text"), budget.other)] if budget.other else []
    bars = {
        "By source": own + [Bar(Link(name), size) for name, size in budget.by_source],
        "By plugin": _first([Bar(Link(one_line(name, 64)), size) for name, size in budget.by_plugin]),
        "By skill": [] if is_even else _first([Bar(_link(context, share), share.size) for share in budget.shares]),
    }
    ways = None
    if budget.over > 0:
        files = [(share.verdict.place.absolute, share.skill and share.skill.digest) for share in budget.shares]
        setting = budget.agent.larger_budget(announcement, announcement.meter.used)
        ways = Ways((files, announcement.options, setting), budget)
    return BudgetView(budget.over, {heading: some for heading, some in bars.items() if some}, ways)


def _link(context: Context, share: Share) -> Link:
    return Link(one_line(share.name, 64), context.urls.skill(share.scan, share.skill) if share.skill else None)


def _first(bars: list[Bar]) -> list[Bar]:
    rest = bars[_MOST_BARS:]
    return bars[:_MOST_BARS] + (
        [Bar(Link(f"{len(rest):,} more", note="rest"), sum(bar.size for bar in rest))] if rest else []
    )
