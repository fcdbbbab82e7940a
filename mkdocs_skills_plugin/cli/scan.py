"""`mkdocs-skills scan`."""

from collections.abc import Sequence

import click

from ..formats.catalog_json import catalog_json
from ..formats.catalog_text import catalog_text
from ..gate import REVIEW_WORDS, breaches, gate_words
from .arguments import agents_option, gate_option, options_option, ref_option, repo_argument
from .inputs import Inputs, split_words
from .output import exit_by_gate, show


@click.command()
@repo_argument
@ref_option
@agents_option
@options_option
@click.option("--json", "as_json", is_flag=True, help="Print what the site publishes as catalog.json.")
@gate_option
def scan(
    repo: str | None,
    ref: str | None,
    agents: Sequence[str],
    options: Sequence[str],
    as_json: bool,
    fail_on: Sequence[str],
) -> None:
    """Show each skill's status in each agent."""
    inputs = Inputs(repo, ref, agents)
    configured = [word for word in inputs.settings.fail_on if word not in REVIEW_WORDS]
    words = gate_words(split_words(fail_on) if fail_on else configured, is_review=False)
    catalog = inputs.catalog(options)
    show(catalog_json(catalog) if as_json else catalog_text(catalog))
    exit_by_gate(breaches(catalog, words))
