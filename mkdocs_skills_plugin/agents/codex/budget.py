"""How Codex fits its listing into a budget of tokens."""

from collections.abc import Sequence
from typing import NamedTuple


class Line(NamedTuple):
    name: str
    description: str
    path: str

    def line(self, kept: int) -> str:
        """With this many characters of the description."""
        description = self.description[:kept]
        return f"- {self.name}: {description}{' ' if description else ''}(file: {self.path})"

    def cost(self, kept: int) -> int:
        return _tokens(_bytes(self.line(kept)) + 1)


def table_cost(rows: Sequence[str], has_descriptions: bool) -> int:
    size = sum(_bytes(row) + 1 for row in rows)
    return max(0, _tokens(310 + size) - 113 if has_descriptions else _tokens(296 + size) - 110)


def share(rows: Sequence[Line], budget: int) -> list[int | None]:
    """How many characters of its description each row keeps. None: the row is left out."""
    if sum(row.cost(len(row.description)) for row in rows) <= budget:
        return [len(row.description) for row in rows]
    left = budget - sum(row.cost(0) for row in rows)
    return list(_round_robin(rows, left)) if left >= 0 else _first_fit(rows, budget)


def _round_robin(rows: Sequence[Line], left: int) -> list[int]:
    kept, sizes = [0] * len(rows), [_bytes(row.line(0)) + 1 for row in rows]
    growing = list(range(len(rows)))
    while growing:
        turn, growing = growing, []
        for index in turn:
            if character := rows[index].description[kept[index] : kept[index] + 1]:
                size = sizes[index] + _bytes(character) + (not kept[index])  # the first one brings a space
                if (rise := _tokens(size) - _tokens(sizes[index])) <= left:
                    left, sizes[index] = left - rise, size
                    kept[index] += 1
                    growing.append(index)
    return kept


def _first_fit(rows: Sequence[Line], left: int) -> list[int | None]:
    kept: list[int | None] = []
    for cost in (row.cost(0) for row in rows):
        kept.append(0 if cost <= left else None)
        left -= cost if cost <= left else 0
    return kept


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def _tokens(size: int) -> int:
    return -(-size // 4)
