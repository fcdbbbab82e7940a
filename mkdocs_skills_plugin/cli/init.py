"""`mkdocs-skills init`."""

from pathlib import Path

import click

from ..starter import write_starter
from .output import show


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a starter site and GitHub workflows. Overwrites nothing."""
    show("".join(f"{line}\n" for line in write_starter(folder)))
