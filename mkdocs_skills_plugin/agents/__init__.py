"""One file an agent: mounted trees and options in, verdicts and text out. No I/O."""

from ..errors import SkillsError, suggest
from . import cast, claude_code, codex, gemini_cli, jupyterlite, managed_agents, opencode
from .agent import Agent, Announcement
from .place import Mount
from .verdicts import Status, Verdict

__all__ = ["AGENTS", "Agent", "Announcement", "Mount", "Status", "Verdict", "agent_named"]

AGENTS: dict[str, Agent] = {
    module.AGENT.id: module.AGENT
    for module in (managed_agents, claude_code, cast, jupyterlite, codex, gemini_cli, opencode)
}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise SkillsError(f"There is no agent `{name}`. {suggest(name, AGENTS)}")
    return AGENTS[name]
