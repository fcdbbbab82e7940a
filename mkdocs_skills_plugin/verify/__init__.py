"""Checks a predicted announcement against the agent that is installed."""

from .check import runnable_agents, verify_agent, verify_at
from .comparison import Comparison

__all__ = ["Comparison", "runnable_agents", "verify_agent", "verify_at"]
