"""A setup of Claude Code or the Agent SDK."""

import re
from typing import Literal

from ...limits import Positive
from ..options import AgentOptions

# What the Python SDK refuses in its `skills` allowlist.
_REFUSED = re.compile(r"^\s*$|^\s|\s$|[(),\x00-\x1f\x7f-\x9f\ufeff\ud800-\udfff]|^\*$|[: ]\*$|^/|\\\\|\\$")


class ClaudeOptions(AgentOptions, frozen=True):
    cwd: str = "."
    budget: Positive | None = None  # none: what the repository's settings give, else 30,000
    model: str | None = None  # none: what the repository's settings give, else Claude Code's default
    bundled: bool | None = None
    skills: tuple[str, ...] | Literal["all"] = "all"
    setting_sources: tuple[Literal["user", "project", "local"], ...] = ("user", "project", "local")
    tools: tuple[str, ...] | None = None
    plugins: tuple[str, ...] = ()
    personal: str | None = None

    def __post_init__(self) -> None:
        for name in () if self.skills == "all" else self.skills:
            if _REFUSED.search(name):
                raise ValueError(
                    f"the SDK refuses {name!r} in `skills`. Give a skill's exact name, or use `skills: all`"
                )
