"""Plain values become options, or one line that says what is wrong with them."""

import re
from typing import TypeVar

import msgspec

from ..errors import SkillsError, suggest
from ..limits import Limits
from .settings import MountOption, Override, Settings, Setup, Source

T = TypeVar("T", bound=msgspec.Struct)


def convert(values: object, kind: type[T], subject: str) -> T:
    """Check plain values against a type of options."""
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        where = where.replace("$.", "").replace("[...]", ".*")
        raise SkillsError(f"{subject}{', at ' + where if where else ''}: {_explain(problem, where, kind)}") from None


def _explain(problem: str, where: str, kind: type[msgspec.Struct]) -> str:
    holders: dict[str, type[msgspec.Struct]] = {
        "mounts": MountOption,
        "sources": Source,
        "setups": Setup,
        "overrides": Override,
        "limits": Limits,
    }
    holder = next((holder for key, holder in holders.items() if key in where), kind)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S):
        return f"unknown option `{unknown[1]}`. {suggest(unknown[1], holder.__struct_fields__)}"
    if missing := re.fullmatch(r"Object missing required field (.*)", problem):
        return f"{missing[1]} is missing. Add it."
    if re.fullmatch(r"Expected `str[^`]*`, got `(int|float|bool|date)`", problem):
        return "YAML did not read this as text. Put it in quotes: words such as `off`, and numbers, need them."
    if problem.startswith("Expected `int"):
        return "expected a whole number in plain digits, such as 8000."
    if problem.startswith("Expected `array"):
        return "expected a list. Write it as [a, b]."
    if problem.startswith("Expected `object"):
        return f"expected keys and values, such as `{'sources' if holder is Settings else holder.__struct_fields__[0]}: ...`."
    if problem.startswith("Invalid enum value"):
        return f"{problem.split(maxsplit=3)[3]} is not one of its values. The manual lists them."
    return f"{problem}."
