"""`mkdocs-skills export`."""

from pathlib import Path

import click

from ..publication import publish
from ..site.export import write_site
from .inputs import Inputs
from .output import exit_by_gate, show


@click.command()
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
def export(out_dir: Path) -> None:
    """Write the catalog into a docs folder, as files that Zensical or MkDocs builds without the plugin."""
    inputs = Inputs()
    with inputs.sources(Path(), out_dir / inputs.settings.path) as sources:
        publication = publish(
            sources, inputs.config.get("use_directory_urls") is not False, inputs.config.get("site_url")
        )
        show(f"Wrote {write_site(publication.site, out_dir):,} files to {out_dir}.\n")
    exit_by_gate(publication.breaches)
