"""`mkdocs-skills budget`."""

from collections.abc import Sequence

import click

from ..advice.budget import budget_of
from ..catalog import build_catalog
from ..formats.budget_json import budget_json
from ..formats.budget_text import budget_text
from .arguments import agent_options, agents_option, options_option, ref_option, repo_argument
from .inputs import Inputs
from .output import show


@click.command()
@repo_argument
@agents_option
@click.option("--setup", metavar="NAME", help="A setup of mkdocs.yml, in place of the agents.")
@ref_option
@options_option
@click.option("--json", "as_json", is_flag=True, help="Print every skill's share, as JSON.")
def budget(
    repo: str | None, agents: Sequence[str], setup: str | None, ref: str | None, options: Sequence[str], as_json: bool
) -> None:
    """Show who takes the room in each agent's listing, and the ways back under its limit."""
    inputs = Inputs(repo, ref, agents)
    if setup:
        inputs.keep_setup(setup)
    with inputs.sources() as sources:  # open to the end: each way is tried on the files
        catalog = build_catalog(sources.snapshots(), inputs.settings, agent_options(options))
        if setup:
            budgets = [
                (f"setup {one.name}", budget_of(one.agent, one.announcement, one.mounts)) for one in catalog.setups
            ]
        else:
            budgets = [
                (scan.label, budget_of(agent, announcement, {scan.mount: scan}))
                for scan in catalog.scans
                for agent, announcement in scan.announcements.items()
            ]
        show(budget_json(budgets) if as_json else budget_text(budgets))
