"""Cursor."""

from .agent import AGENT

__all__ = ["AGENT"]
