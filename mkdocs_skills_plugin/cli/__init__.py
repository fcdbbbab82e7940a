"""The `mkdocs-skills` command. Results go to standard output, all else to standard error."""

import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

import click

from ..agents import AGENTS, agent_named
from ..catalog import Catalog, build_catalog
from ..catalog.as_json import catalog_json
from ..catalog.gate import REVIEW_WORDS, Breach, breaches, gate_words
from ..errors import SkillsError
from ..text import encodable, log_line, reveal
from .inputs import Inputs, agent_options, split_words
from .table import catalog_table

# The other commands' modules are imported where they are used, to keep `scan` quick.

_MOST_BREACHES = 30
_AGENT_HELP = f"One of {', '.join(AGENTS)}."
repo_argument = click.argument("repo", required=False)
ref_option = click.option("--ref", metavar="REF", help="A branch, tag, commit or glob. Default: the files on disk.")
agents_option = click.option("--agent", "agents", metavar="AGENT", multiple=True, help=f"{_AGENT_HELP} Repeatable.")
options_option = click.option(
    "--option", "options", metavar="KEY=VALUE", multiple=True, help="An agent's option. VALUE is YAML."
)
gate_option = click.option(
    "--fail-on", metavar="WORD,...", multiple=True, help="Exit with 1 if any of these gate words fires."
)
source_option = click.option("--source", metavar="NAME", help="One source of mkdocs.yml. Default: the first.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mkdocs-skills-plugin")
def commands() -> None:
    """See what each agent announces, ignores and caps of a repository's skills.

    REPO is a path or a git URL. Without one, a command uses the plugin's settings in ./mkdocs.yml, or else this folder.
    """


@commands.command()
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
    catalog = _catalog(inputs, options)
    _print(catalog_json(catalog) if as_json else catalog_table(catalog))
    _gate(breaches(catalog, words))


@commands.command()
@repo_argument
@click.option("--agent", metavar="AGENT", help=_AGENT_HELP)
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
        told = _catalog(inputs, options).setups[0].announcement
    else:
        [told] = _catalog(_one_source(inputs, source), options).scans[0].announcements.values()
    if told.warning:
        _say(told.warning)
    if sys.stdout.isatty():
        _print(reveal(told.text) + "\n" if told.text else "")
    else:
        sys.stdout.buffer.write(encodable(told.text).encode())  # byte for byte


@commands.command()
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
    from ..review import as_annotations, as_json, as_markdown, as_text, build_review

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
    formats = {"markdown": as_markdown.as_markdown, "json": as_json.as_json, "github": as_annotations.as_annotations}
    _print(formats[form](review) if form in formats else as_text.as_text(review, patch))
    _gate(review.breaches)


@commands.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a starter site and GitHub workflows. Overwrites nothing."""
    from ..starter import write_starter

    _print("".join(f"{line}\n" for line in write_starter(folder)))


@commands.command()
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
def export(out_dir: Path) -> None:
    """Write the catalog into a docs folder, as files that Zensical or MkDocs builds without the plugin."""
    from ..publication import publish
    from ..site.export import write_site

    inputs = Inputs()
    with inputs.sources(Path(), out_dir / inputs.settings.path) as sources:
        publication = publish(
            sources, inputs.config.get("use_directory_urls") is not False, inputs.config.get("site_url")
        )
        _print(f"Wrote {write_site(publication.site, out_dir):,} files to {out_dir}.\n")
    _gate(publication.breaches)


@commands.command()
@repo_argument
@click.option("--agent", metavar="AGENT", required=True, help="One of claude-code, codex, gemini-cli, opencode.")
@click.option("--program", metavar="PATH", help="The agent's program. Default: the one on PATH.")
@ref_option
@options_option
@source_option
@click.option("--show", is_flag=True, help="Print the whole block as it was sent, with the vendor's introduction.")
@click.option("--timeout", metavar="SECONDS", type=click.IntRange(1), default=120, show_default=True)
def verify(
    repo: str | None,
    agent: str,
    program: str | None,
    ref: str | None,
    options: Sequence[str],
    source: str | None,
    show: bool,
    timeout: int,
) -> None:
    """Compare our text with what the installed agent really sends. Needs no account and no model."""
    from ..verify import verify_agent

    inputs = _one_source(Inputs(repo, ref, [agent]), source)
    with inputs.sources() as sources:
        mount = build_catalog(sources.snapshots()[:1], inputs.settings, agent_options(options)).scans[0].mount
        outcome = verify_agent(agent_named(agent), mount, agent_options(options), program, timeout)
    _print(outcome.report(show))
    sys.exit(0 if outcome.agrees else 1)


def _one_source(inputs: Inputs, name: str | None) -> Inputs:
    if len(names := inputs.keep_source(name)) > 1 and not name:
        _say(f"Using the first source, {names[0]}. Choose another with --source.")
    return inputs


def _catalog(inputs: Inputs, options: Sequence[str]) -> Catalog:
    values = agent_options(options)
    with inputs.sources() as sources:
        return build_catalog(sources.snapshots(), inputs.settings, values)


def _gate(fired: Sequence[Breach]) -> None:
    for breach in fired[:_MOST_BREACHES]:
        _say(f"Gate: {breach}")
    if len(fired) > _MOST_BREACHES:
        _say(f"Gate: and {len(fired) - _MOST_BREACHES:,} more.")
    sys.exit(1 if fired else 0)


def _print(text: str) -> None:
    click.echo(text, nl=False)


def _say(message: str) -> None:
    click.echo(log_line(message), err=True)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that no git or agent is left running
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        commands()
    except SkillsError as error:
        _say(f"Error: {error}")
        sys.exit(2)
    except Exception:  # our own fault, which must not pass for a gate's 1
        traceback.print_exc()
        sys.exit(2)
