"""What `mkdocs serve` watches."""

from collections.abc import Iterator
from pathlib import Path

from ..catalog import Catalog
from ..skills.lookalikes import agent_folders
from ..tree import ancestors, parent


def watched(catalog: Catalog) -> Iterator[Path]:
    """The folders that hold skills, not the repository: MkDocs polls, and a build writes to the site's folder."""
    for scan in catalog.scans:
        if not (top := scan.snapshot.folder):
            continue
        tree = scan.mount.tree
        paths = {parent(skill.place) or skill.place for skill in scan.skills.values()} | {*agent_folders(tree)}
        paths |= {file.path for skill in scan.skills.values() for file in skill.files}
        paths |= {
            file for agent in catalog.agents for file in (*agent.settings, *agent.folders) if (top / file).exists()
        }
        paths |= {scan.owners.file} if tree.file(scan.owners.file) else set()
        real = {path for path in map(tree.resolve, paths) if path}
        yield from (top / path for path in sorted(real) if real.isdisjoint(ancestors(parent(path))))
