"""The catalog as plain files in a docs folder, for a site generator that runs no plugins."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import SkillsError
from ..progress import progress
from ..rendering.html import inert, text
from ..text import one_line
from .build import Site
from .output import OutputFolder
from .page import File, Page

_MANIFEST = ".skills-export"


class Exported(NamedTuple):
    files: int
    written: int  # the rest were up to date


def write_site(site: Site, root: Path) -> Exported:
    files = {page.source: File(partial(_markdown, page)) for page in site.pages} | site.files
    folder = OutputFolder(root, _MANIFEST)
    folder.require_inside(sorted(folder.previous.union(files)))
    for name in sorted(files.keys() - folder.previous):
        if (root / name).exists():
            raise SkillsError(f"{root / name} is not from an earlier export. Move it, or set another `path`.")
    folder.claim(files)
    with closing(site):
        site.start()
        written = [name for name in progress(files, "Writing files", len(files)) if folder.write(name, files[name]())]
    return Exported(len(files), len(written))


def _markdown(page: Page) -> bytes:
    """One block of raw HTML on one line, which Markdown passes through."""
    meta = {
        "title": inert(text(one_line(page.title, 200))),
        "hide": ["toc"],
        "search": {"exclude": page.summary is None},
    }
    front_matter = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in meta.items())
    return f"---\n{front_matter}---\n\n{inert(page.body().html.strip())}\n".encode()
