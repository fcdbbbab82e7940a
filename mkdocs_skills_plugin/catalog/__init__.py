"""Joins snapshots, skills and agents into the model that every output reads."""

from .build import build_catalog
from .choices import by_sign, choose_agents, gating_agents
from .model import AgentOrSetup, Catalog, Located, Scan, SetupScan, Tally, shown, tally
from .needed import needed
from .shipping import PluginScan

__all__ = [
    "AgentOrSetup",
    "Catalog",
    "Located",
    "PluginScan",
    "Scan",
    "SetupScan",
    "Tally",
    "build_catalog",
    "by_sign",
    "choose_agents",
    "gating_agents",
    "needed",
    "shown",
    "tally",
]
