"""How Codex fits its listing into a budget of tokens."""

from collections.abc import Sequence
from typing import NamedTuple

# The length of each bundled skill's description, which is plain ASCII.
BUNDLED = {"imagegen": 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225}
BUNDLED_ROOT = ".codex/skills/.system"


class Row(NamedTuple):
    name: str
    description: str
    root: str
    path: str  # absolute, under the root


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

    @property
    def full_cost(self) -> int:
        return self.cost(len(self.description))


class Form(NamedTuple):
    """One way to write the listing."""

    table: list[str]
    lines: list[Line]
    kept: list[int | None]  # how many characters of each description. None: the line is left out
    overhead: int

    @property
    def needed(self) -> int:
        return self.overhead + sum(line.full_cost for line in self.lines)

    @property
    def loss(self) -> tuple[int, int, int]:
        listed = [(line, kept) for line, kept in zip(self.lines, self.kept, strict=True) if kept is not None]
        cost = self.overhead + sum(line.cost(kept) for line, kept in listed)
        return -len(listed), -sum(kept for _, kept in listed), cost


def best_form(rows: Sequence[Row], roots: Sequence[str], budget: int) -> Form:
    """With a table of roots only if that lists more, keeps more, or costs less. `roots` gives the table's order."""
    used = {row.root for row in rows}
    aliases = {root: f"r{number}" for number, root in enumerate(root for root in dict.fromkeys(roots) if root in used)}
    table = [f"- `{alias}` = `{root}`" for root, alias in aliases.items()]
    overhead = _table_cost(table, any(row.description for row in rows))
    short = [Line(row.name, row.description, aliases[row.root] + row.path.removeprefix(row.root)) for row in rows]
    full = [Line(row.name, row.description, row.path) for row in rows]
    forms = Form([], full, _share(full, budget), 0), Form(table, short, _share(short, budget - overhead), overhead)
    return min(forms, key=lambda form: form.loss)


def _table_cost(rows: Sequence[str], has_descriptions: bool) -> int:
    size = sum(_bytes(row) + 1 for row in rows)
    return max(0, _tokens(310 + size) - 113 if has_descriptions else _tokens(296 + size) - 110)


def _share(rows: Sequence[Line], budget: int) -> list[int | None]:
    if sum(row.full_cost for row in rows) <= budget:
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
