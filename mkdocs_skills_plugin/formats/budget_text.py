"""Budgets for a terminal, for `budget`."""

from collections.abc import Iterator, Sequence

from click import style

from ..advice.budget import Budget
from ..advice.budget_ways import ways_back
from ..text import one_line, series, without_ci_commands

_MOST_ROWS, _BAR, _NAME_WIDTH = 10, 30, 40


def budget_text(budgets: Sequence[tuple[str, Budget]]) -> str:
    """Each comes with its source or setup."""
    return without_ci_commands("\n\n".join("\n".join(_lines(*one)) for one in budgets) + "\n")


def _lines(label: str, budget: Budget) -> Iterator[str]:
    used, limit, unit = budget.announcement.meter
    title = style(one_line(f"{budget.agent.title}, {label}:"), bold=True)
    if not budget.shares or not limit:
        yield f"{title} {f'{used:,} {unit}, and no limit' if budget.shares else 'nothing is announced'}."
        return
    room = style(f"{budget.over:,} over", fg="red") if budget.over > 0 else f"{-budget.over:,} left"
    yield f"{title} {used:,} of {limit:,} {unit}, {room}."
    if budget.other:
        yield f"The agent's own skills and text take {budget.other:,}."
    yield from _bars("By source", budget.by_source if len(budget.by_source) > 1 else [])
    yield from _bars("By plugin", budget.by_plugin)
    if len({share.size for share in budget.shares}) > 1:
        yield from _bars("By skill", [(share.name, share.size) for share in budget.shares])
    if budget.over > 0:
        ways = ways_back(budget)
        yield "\n" + style("Any one of these fits:" if ways else "No single change makes it fit.", bold=True)
        for way in ways:
            yield f"- {one_line(way.message)} {'Adds' if way.kind == 'setting' else 'Saves'} {way.saves:,}."
            if way.kind != "trim" and way.shares[4:]:
                yield style(f"  All of them: {one_line(series([share.name for share in way.shares]))}.", dim=True)


def _bars(heading: str, sizes: list[tuple[str, int]]) -> Iterator[str]:
    if not sizes:
        return
    yield "\n" + style(heading, dim=True)
    for name, size in sizes[:_MOST_ROWS]:
        yield f"{size:>8,}  {'█' * max(round(_BAR * size / sizes[0][1]), 1):{_BAR}}  {one_line(name, _NAME_WIDTH)}"
    if rest := sizes[_MOST_ROWS:]:
        yield f"{sum(size for _, size in rest):>8,}  {'':{_BAR}}  {len(rest):,} more"
