"""`mkdocs-skills scan`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..errors import SkillsError
from ..formats.catalog_json import catalog_json
from ..formats.catalog_text import catalog_text
from ..formats.ci_github import annotations
from ..formats.ci_gitlab import gitlab
from ..formats.ci_paths import for_checkout
from ..formats.ci_sarif import sarif
from ..gate import REVIEW_WORDS, breaches, breaches_in, catalog_results, gate_words
from .arguments import agents_option, gate_option, options_option, ref_option, repo_argument, split_words
from .inputs import Inputs
from .output import exit_by_gate, say, show

_CATALOG_FORMATS = {"text": catalog_text, "json": catalog_json}
_CI_FORMATS = {"github": annotations, "sarif": sarif, "gitlab": gitlab}


@click.command()
@repo_argument
@ref_option
@agents_option
@options_option
@click.option("--format", "form", type=click.Choice([*_CATALOG_FORMATS, *_CI_FORMATS]), help="Default: text.")
@click.option("--json", "as_json", is_flag=True, help="Short for --format json: what the site has as catalog.json.")
@gate_option
def scan(
    repo: str | None,
    ref: str | None,
    agents: Sequence[str],
    options: Sequence[str],
    form: str | None,
    as_json: bool,
    fail_on: Sequence[str],
) -> None:
    """Show each skill's status in each agent."""
    if as_json and form not in (None, "json"):
        raise SkillsError(f"--json and --format {form} ask for two formats. Give one of them.")
    form = form or ("json" if as_json else "text")
    inputs = Inputs(repo, ref, agents)
    configured = [word for word in inputs.settings.fail_on if word not in REVIEW_WORDS]
    words = gate_words(split_words(fail_on) if fail_on else configured, is_review=False)
    catalog = inputs.catalog(options)
    if form in _CATALOG_FORMATS:
        show(_CATALOG_FORMATS[form](catalog))
        fired = breaches(catalog, words)
    else:
        results = catalog_results(catalog, words)
        fired = breaches_in(results)
        show(_CI_FORMATS[form](for_checkout(results, catalog, Path.cwd().resolve())))
        for scanned in catalog.scans:  # these belong to no file, but a partial report must not pass for a whole one
            for notice in scanned.notices:
                say(f"{scanned.label}: {notice}")
    exit_by_gate(fired)
