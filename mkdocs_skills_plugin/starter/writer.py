"""`init`: a starter site and its workflows."""

import json
import os
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from ..config import find_config, plugin_settings, read_config
from ..errors import SkillsError

_STARTER = Path(__file__).with_name("files")


def write_starter(folder: Path) -> Iterator[str]:
    """Says what it does, a line at a time."""
    config, plugin_url = find_config(folder), _plugin_url()
    # A docs folder that is already there is somebody else's, and would be published with the catalog.
    docs = "skills-docs" if (folder / "docs").exists() else "docs"
    values = {
        "SITE_NAME": json.dumps(f"{folder.resolve().name} skills", ensure_ascii=False),
        "DOCS_DIR": docs,
        "PLUGIN_URL": plugin_url,
    }
    files = {} if config else {"mkdocs.yml": "mkdocs.yml", f"{docs}/index.md": "index.md"}
    files |= {
        f".github/workflows/{path.name}": f"workflows/{path.name}" for path in sorted(_STARTER.glob("workflows/*"))
    }
    if config:
        yield f"Kept {config}"
    for name, template in files.items():
        text = re.sub(r"@([A-Z_]+)@", lambda blank: values[blank[1]], (_STARTER / template).read_text(encoding="utf-8"))
        yield _write(folder / name, text)
    yield ""
    if config and not plugin_settings(read_config(config)):
        yield f"Add `skills` to the plugins in {config.name}:\n"
        yield "plugins:\n  - search\n  - skills:\n      base: !ENV [SKILLS_BASE, null]\n"
    yield "Run `mkdocs serve` to see the catalog."
    if not plugin_url:
        yield "For the workflows, set the repository variable SKILLS_PLUGIN_URL to this plugin's git URL."
    if not (folder / ".git").exists():
        yield "The workflows expect to be at the top of a git repository, with mkdocs.yml beside .github."


def _write(path: Path, text: str) -> str:
    if os.path.lexists(path):
        return f"Kept {path}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise SkillsError(f"{path} cannot be written: {error.strerror}. Choose another folder.") from None
    return f"Wrote {path}"


def _plugin_url() -> str:
    """Where pip installed this from, if a CI runner can fetch it too."""
    origin = json.loads(distribution("mkdocs-skills-plugin").read_text("direct_url.json") or "{}")
    is_public = "vcs_info" in origin and re.fullmatch(r"https://[\w./~:-]+", origin["url"])
    return f"{origin['url']}@{origin['vcs_info']['commit_id']}" if is_public else ""
