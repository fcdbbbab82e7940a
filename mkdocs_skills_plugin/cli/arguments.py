"""The arguments and flags that commands share."""

import click

from ..agents import AGENTS

AGENT_HELP = f"One of {', '.join(AGENTS)}."
repo_argument = click.argument("repo", required=False)
ref_option = click.option("--ref", metavar="REF", help="A branch, tag, commit or glob. Default: the files on disk.")
agents_option = click.option("--agent", "agents", metavar="AGENT", multiple=True, help=f"{AGENT_HELP} Repeatable.")
options_option = click.option(
    "--option", "options", metavar="KEY=VALUE", multiple=True, help="An agent's option. VALUE is YAML."
)
gate_option = click.option(
    "--fail-on", metavar="WORD,...", multiple=True, help="Exit with 1 if any of these gate words fires."
)
source_option = click.option("--source", metavar="NAME", help="One source of mkdocs.yml. Default: the first.")
