"""The file beside a skill that says who may call it."""

from typing import Any, Literal

import msgspec

from ...limits import OverLimit
from ...parsing.front_matter import Dialect
from ...parsing.yaml_nodes import YamlError
from ..place import Place
from .entry import POLICY_FILE

_Scalar = str | float | bool | None


class _Policy(msgspec.Struct):
    allow_implicit_invocation: bool | None = None
    products: list[Literal["codex", "CODEX", "chatgpt", "CHATGPT", "atlas", "ATLAS"]] | None = None


class _Interface(msgspec.Struct):
    display_name: _Scalar = None
    short_description: _Scalar = None
    default_prompt: _Scalar = None


class _Dependencies(msgspec.Struct):
    tools: list[dict[str, Any]] | None = None


class _PolicyFile(msgspec.Struct):
    policy: _Policy | None = None
    interface: _Interface | None = None
    dependencies: _Dependencies | None = None


def policy(skill: Place) -> tuple[bool, bool]:
    """Whether the model may call it unasked, and whether it is meant for Codex. Any error voids the whole file."""
    file = skill.parent / POLICY_FILE
    dialect = Dialect(may_repeat=lambda key: key.split(".")[0] not in _PolicyFile.__struct_fields__, unindented=True)
    try:
        values = dialect.load(file.text(), file.mount.tree.limits) if file.is_file() else {}
        rules = msgspec.convert(values, _PolicyFile).policy or _Policy()
    except (YamlError, OverLimit, UnicodeError, msgspec.ValidationError):
        return True, True
    return rules.allow_implicit_invocation is not False, "codex" in map(str.lower, rules.products or ["codex"])
