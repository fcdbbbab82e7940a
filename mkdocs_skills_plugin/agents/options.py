"""The options that every agent has."""

from ..config import Options


class AgentOptions(Options, frozen=True):
    install: tuple[str, ...] = ()  # PLUGIN@MARKETPLACE, or a path to skill folders; either may hold *
