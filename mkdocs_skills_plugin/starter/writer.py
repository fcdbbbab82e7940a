"""`init`: a starter site, and the files that run it in CI."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from itertools import chain, count
from pathlib import Path

from ..config import find_config, plugin_settings, read_config
from ..errors import writing
from .hosts import HOSTS
from .survey import Survey, survey

_TEMPLATES = Path(__file__).with_name("files")
_GATE = "error,capped,ignored,hidden-text"


def write_starter(folder: Path, host: str | None) -> Iterator[str]:
    """Says what it does, a line at a time. Without a `host`, it goes by the remote."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    repository, config, plugin_url = survey(folder), find_config(folder), _plugin_url()
    lacks_plugin = config and not plugin_settings(read_config(config))
    ci = HOSTS[host or repository.host](folder)

    yield from [f"Kept {config}"] if config else _write_site(folder, repository)
    for name, template in ci.files.items():
        yield _write(folder / name, template, {"PLUGIN_URL": plugin_url, "GATE": _GATE})
    yield ""
    if config and lacks_plugin:
        yield f"Add `skills` to the plugins in {config.name}:\n"
        yield "plugins:\n  - search\n  - skills:"
        yield f"      agents: [{', '.join(repository.agents)}]\n      base: !ENV [SKILLS_BASE, null]\n"
    yield "Run `mkdocs serve` to see the catalog."
    if ci.files and not plugin_url:
        yield "For CI, set the variable SKILLS_PLUGIN_URL to this plugin's git URL in the repository's settings."
    if ci.files and not (folder / ".git").exists():
        yield "The CI files expect to be at the top of a git repository, together with mkdocs.yml."
    yield from ci.advice


def _write_site(folder: Path, repository: Survey) -> Iterator[str]:
    # A folder that is already there is somebody else's: a build would publish `docs`, and empty `site`.
    docs, site = _free_name(folder, "docs"), _free_name(folder, "site")
    values = {
        "SITE_NAME": json.dumps(f"{folder.resolve().name} skills", ensure_ascii=False),
        "DOCS_DIR": docs,
        "SITE_DIR": site,
        "AGENTS": ", ".join(repository.agents),
    }
    yield _write(folder / "mkdocs.yml", "mkdocs.yml", values)
    yield _write(folder / docs / "index.md", "index.md", values)
    if repository.is_git:
        yield from _ignore(folder / ".gitignore", site)


def _free_name(folder: Path, name: str) -> str:
    names = chain([name, f"skills-{name}"], (f"skills-{name}-{number}" for number in count(2)))
    return next(one for one in names if not os.path.lexists(folder / one))


def _write(path: Path, template: str, values: Mapping[str, str]) -> str:
    if os.path.lexists(path):
        return f"Kept {path}"
    text = re.sub(r"@([A-Z_]+)@", lambda blank: values[blank[1]], (_TEMPLATES / template).read_text(encoding="utf-8"))
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    return f"Wrote {path}"


def _ignore(gitignore: Path, site: str) -> Iterator[str]:
    if gitignore.is_symlink():  # git does not follow it, and it may lead to anybody's file
        return
    with writing(gitignore), gitignore.open("a+b") as file:
        file.seek(0)
        old = file.read()
        if site in (line.strip().strip("/") for line in old.decode("utf-8-sig", "replace").splitlines()):
            return
        newline = b"\r\n" if b"\r\n" in old else b"\n"
        if old and not old.endswith(b"\n"):
            file.write(newline)
        file.write(f"/{site}/".encode() + newline)
    yield f"Added /{site}/ to {gitignore}"


def _plugin_url() -> str:
    """Where pip installed this from, if a CI runner can fetch it too."""
    origin = json.loads(distribution("mkdocs-skills-plugin").read_text("direct_url.json") or "{}")
    is_public = "vcs_info" in origin and re.fullmatch(r"https://[\w./~:-]+", origin["url"])
    return f"{origin['url']}@{origin['vcs_info']['commit_id']}" if is_public else ""
