"""GitHub Copilot CLI."""

from .agent import AGENT

__all__ = ["AGENT"]
