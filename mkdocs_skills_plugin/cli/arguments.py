"""The arguments and flags that commands share, and how their values are read."""

from collections.abc import Sequence

import click

from ..agents import AGENTS
from ..errors import SkillsError
from ..limits import Limits, OverLimit
from ..parsing.front_matter import Dialect, core_scalar
from ..parsing.yaml_nodes import YamlError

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


def agent_options(pairs: Sequence[str]) -> dict[str, object]:
    dialect = Dialect(lambda text: int(text) if text.isdecimal() and len(text) < 20 else core_scalar(text))
    values = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise SkillsError(f"--option {key} has no value. Write it as {key}=VALUE.")
        try:
            values[key] = dialect.load(value, Limits())
        except (YamlError, OverLimit) as error:
            raise SkillsError(f"The value of --option {key} is not YAML: {error}. Quote it.") from None
    return values


def split_words(given: Sequence[str]) -> list[str]:
    return [word for words in given for word in words.replace(",", " ").split()]
