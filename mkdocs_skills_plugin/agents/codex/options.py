"""A setup of Codex."""

from ...limits import Positive
from ..options import AgentOptions


class CodexOptions(AgentOptions, frozen=True):
    cwd: str = "."
    descriptions: bool | None = None  # none: what the repository's settings give, else false
    budget: Positive | None = None
    bundled: bool = False
