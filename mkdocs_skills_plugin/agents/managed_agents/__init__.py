"""Claude Managed Agents."""

from .agent import AGENT

__all__ = ["AGENT"]
