"""The catalog as plain files in a docs folder, for a site generator that runs no plugins."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..errors import SkillsError
from ..progress import progress
from ..rendering.html import inert, text
from ..text import one_line
from .build import Site
from .page import Page

_MANIFEST = ".skills-export"  # what the last export wrote, and so what this one may replace


def write_site(site: Site, folder: Path) -> int:
    files: dict[str, Callable[[], bytes]] = {page.source: partial(_markdown, page) for page in site.pages} | site.files
    manifest = folder / _MANIFEST
    ours = set(manifest.read_text().splitlines()) if manifest.is_file() else set()
    for name in [_MANIFEST, *sorted(ours | files.keys())]:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise SkillsError(f"{folder / name} leads out of {folder}. Remove the link, or export to an empty folder.")
        if name in files and name not in ours and (folder / name).exists():
            raise SkillsError(f"{folder / name} is not from an earlier export. Move it, or set another `path`.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in ours - files.keys():
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / name).parent.rmdir()
        manifest.write_text("".join(f"{name}\n" for name in sorted(files)))
        for name, content in progress(files.items(), "Writing files", len(files)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content())
    except OSError as error:
        raise SkillsError(f"{error.filename} cannot be written: {error.strerror}. Choose another folder.") from None
    return len(files)


def _markdown(page: Page) -> bytes:
    """One block of raw HTML on one line, which Markdown passes through."""
    meta = {
        "title": inert(text(one_line(page.title, 200))),
        "hide": ["toc"],
        "search": {"exclude": page.summary is None},
    }
    front_matter = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in meta.items())
    return f"---\n{front_matter}---\n\n{inert(page.body().html.strip())}\n".encode()
