"""`mkdocs-skills announce`."""

import sys
from collections.abc import Sequence

import click

from ..agents import AGENTS
from ..errors import SkillsError
from ..formats.catalog_text import left_out
from ..text import encodable, reveal
from .arguments import AGENT_HELP, options_option, ref_option, repo_argument, source_option
from .inputs import Inputs
from .output import say, show


@click.command()
@repo_argument
@click.option("--agent", metavar="AGENT", help=AGENT_HELP)
@ref_option
@options_option
@source_option
@click.option("--setup", metavar="NAME", help="A setup of mkdocs.yml, in place of --agent.")
def announce(
    repo: str | None, agent: str | None, ref: str | None, options: Sequence[str], source: str | None, setup: str | None
) -> None:
    """Print the text that an agent is given."""
    if bool(agent) == bool(setup):
        raise SkillsError(f"Give either --agent or --setup. The agents are {', '.join(AGENTS)}.")
    inputs = Inputs(repo, ref, [agent] if agent else [])
    if setup:
        inputs.keep_setup(setup)
        catalog = inputs.catalog(options)
        announcement, scans = catalog.setups[0].announcement, list(catalog.setups[0].mounts.values())
    else:
        scans = inputs.of_one_source(source).catalog(options).scans[:1]
        [announcement] = scans[0].announcements.values()
    for sentence in (sentence for scan in scans for sentence in left_out(scan)):
        say(sentence)
    if announcement.warning:
        say(announcement.warning)
    if sys.stdout.isatty():
        show(reveal(announcement.text) + "\n" if announcement.text else "")
    else:
        sys.stdout.buffer.write(encodable(announcement.text).encode())  # byte for byte
