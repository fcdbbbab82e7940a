"""How Copilot is started."""

from ...limits import Positive
from ..options import AgentOptions


class CopilotOptions(AgentOptions, frozen=True):
    cwd: str = "."
    budget: Positive = 15_000
    headless: bool = False  # `copilot -p`
    trusted: bool = True
