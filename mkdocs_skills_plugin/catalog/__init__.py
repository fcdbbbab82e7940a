"""Joins snapshots, skills and agents into the model that every output reads."""

from .build import build_catalog
from .choices import choose_agents
from .model import AgentOrSetup, Catalog, Scan, SetupScan, Tally, shown, tally
from .needed import needed

__all__ = [
    "AgentOrSetup",
    "Catalog",
    "Scan",
    "SetupScan",
    "Tally",
    "build_catalog",
    "choose_agents",
    "needed",
    "shown",
    "tally",
]
