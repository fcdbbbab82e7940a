"""`mkdocs-skills diff`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..errors import SkillsError
from ..formats.review_github import review_github
from ..formats.review_json import review_json
from ..formats.review_markdown import review_markdown
from ..formats.review_text import review_text
from ..gate import gate_words
from ..review import build_review
from .arguments import agents_option, gate_option, options_option
from .inputs import Inputs, agent_options, split_words
from .output import exit_by_gate, show


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@click.option("--repo", metavar="REPO", help="The path of a git repository.")
@agents_option
@options_option
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json", "github"]), default="text")
@click.option("--patch", is_flag=True, help="In the text format, add the diff of each file and announcement.")
@gate_option
def diff(
    base: str,
    head: str | None,
    repo: str | None,
    agents: Sequence[str],
    options: Sequence[str],
    form: str,
    patch: bool,
    fail_on: Sequence[str],
) -> None:
    """Show what a change does to what agents are told.

    Compares the merge base of BASE and HEAD with HEAD, or without HEAD with the files on disk.
    """
    if ".." in base:
        raise SkillsError("Give the base and the head as two arguments, such as `diff main HEAD`.")
    if repo and not Path(repo).is_dir():
        raise SkillsError(
            "--repo must be a folder on this machine: a review needs no network. Clone the repository first."
        )
    inputs = Inputs(repo and str(Path(repo).resolve()), None, agents)
    words = gate_words(split_words(fail_on) if fail_on else inputs.settings.fail_on, is_review=True)
    with inputs.sources(Path(repo or ".")) as sources:
        review = build_review(sources.compared(base, head), inputs.settings, words, agent_options(options))
    formats = {"markdown": review_markdown, "json": review_json, "github": review_github}
    show(formats[form](review) if form in formats else review_text(review, patch))
    exit_by_gate(review.breaches)
