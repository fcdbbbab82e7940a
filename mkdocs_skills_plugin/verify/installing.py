"""The agent's own commands, which install plugins from the scratch copy."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..agents import Agent, Workspace
from ..skills.marketplace import MarketplaceEntry
from ..skills.plugins import Plugin
from .runner import Ended

_ID = re.compile(r"\w[\w.-]*@\w[\w.-]*")  # nothing else is put on a command line


def install_plugins(agent: Agent, workspace: Workspace, repo: Path, run: Callable[[list[str]], Ended]) -> Iterator[str]:
    """Yields what the agent said each time it refused. It is never asked for a plugin of a marketplace it refused."""
    if not (support := agent.plugins):
        return
    entries = [_entry(one.plugin, support.marketplaces) for one in workspace.plugins_with_files]
    added = set()
    for folder in dict.fromkeys(entry.marketplace.folder for entry in entries):
        ended = run([*support.add_marketplace.split()[1:], str(repo / folder)])
        if ended.succeeded:
            added.add(folder)
        else:
            yield f"It did not add the marketplace, and said: {ended.output}"
    for entry in entries:
        is_read = entry.marketplace.file in support.marketplaces and entry.marketplace.folder in added
        if is_read and _ID.fullmatch(entry.id):
            ended = run([*support.install.split()[1:], entry.id])
            if not ended.succeeded:
                yield f"It did not install {entry.id}, and said: {ended.output}"


def _entry(plugin: Plugin, files: Sequence[str]) -> MarketplaceEntry:
    """In the marketplace file that the agent prefers."""
    return next((one for file in files for one in plugin.entries if one.marketplace.file == file), plugin.entries[0])
