"""Results go to standard output, all else to standard error."""

import sys
from collections.abc import Sequence

import click

from ..gate import Breach
from ..text import log_line

_MOST_BREACHES = 30


def show(text: str) -> None:
    click.echo(text, nl=False)


def say(message: str) -> None:
    click.echo(log_line(message), err=True)


def exit_by_gate(fired: Sequence[Breach]) -> None:
    for breach in fired[:_MOST_BREACHES]:
        say(f"Gate: {breach}")
    if len(fired) > _MOST_BREACHES:
        say(f"Gate: and {len(fired) - _MOST_BREACHES:,} more.")
    sys.exit(1 if fired else 0)
