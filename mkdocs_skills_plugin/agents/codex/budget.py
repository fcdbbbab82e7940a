"""How Codex fits its listing into a budget of tokens."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# The length of each bundled skill's description, which is plain ASCII.
BUNDLED = {"imagegen": 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225}
BUNDLED_ROOT = ".codex/skills/.system"


class Listable(NamedTuple):
    """A skill, before it is decided how its path is written."""

    name: str
    description: str
    root: str
    path: str  # absolute, under the root


class Line(NamedTuple):
    name: str
    description: str
    path: str

    def text(self, kept: int) -> str:
        """With this many characters of the description."""
        description = self.description[:kept]
        return f"- {self.name}: {description}{' ' if description else ''}(file: {self.path})"

    def cost(self, kept: int) -> int:
        return _tokens(_bytes(self.text(kept)) + 1)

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


def best_form(skills: Sequence[Listable], roots: Sequence[str], budget: int) -> Form:
    """With a table of roots only if that lists more, keeps more, or costs less. `roots` gives the table's order."""
    used = {skill.root for skill in skills}
    in_order = [root for root in dict.fromkeys(roots) if root in used]
    aliases = {root: f"r{number}" for number, root in enumerate(in_order)}
    table = [f"- `{alias}` = `{root}`" for root, alias in aliases.items()]
    overhead = _table_cost(table, any(skill.description for skill in skills))
    short = [Line(one.name, one.description, aliases[one.root] + one.path.removeprefix(one.root)) for one in skills]
    full = [Line(one.name, one.description, one.path) for one in skills]
    forms = Form([], full, _share(full, budget), 0), Form(table, short, _share(short, budget - overhead), overhead)
    return min(forms, key=lambda form: form.loss)


def _table_cost(rows: Sequence[str], has_descriptions: bool) -> int:
    size = sum(_bytes(row) + 1 for row in rows)
    return max(0, _tokens(310 + size) - 113 if has_descriptions else _tokens(296 + size) - 110)


def _share(lines: Sequence[Line], budget: int) -> list[int | None]:
    if sum(line.full_cost for line in lines) <= budget:
        return [len(line.description) for line in lines]
    left = budget - sum(line.cost(0) for line in lines)
    return list(_round_robin(lines, left)) if left >= 0 else _first_fit(lines, budget)


def _round_robin(lines: Sequence[Line], left: int) -> list[int]:
    kept, sizes = [0] * len(lines), [_bytes(line.text(0)) + 1 for line in lines]
    growing = list(range(len(lines)))
    while growing:
        turn, growing = growing, []
        for index in turn:
            if character := lines[index].description[kept[index] : kept[index] + 1]:
                size = sizes[index] + _bytes(character if kept[index] else f" {character}")
                if (rise := _tokens(size) - _tokens(sizes[index])) <= left:
                    left, sizes[index] = left - rise, size
                    kept[index] += 1
                    growing.append(index)
    return kept


def _first_fit(lines: Sequence[Line], left: int) -> list[int | None]:
    kept: list[int | None] = []
    for cost in (line.cost(0) for line in lines):
        if cost <= left:
            kept.append(0)
            left -= cost
        else:
            kept.append(None)
    return kept


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def _tokens(size: int) -> int:
    return math.ceil(size / 4)
