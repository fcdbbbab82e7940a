"""Checks a predicted announcement against the agent that is installed."""

from .check import runnable_agents, verify_agent, verify_at
from .comparison import Outcome

__all__ = ["Outcome", "runnable_agents", "verify_agent", "verify_at"]
