"""mkdocs.yml as git holds it, so that a change cannot choose how it is reviewed."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..config import Settings, find_config, plugin_settings, read_config
from ..errors import SkillsError
from ..limits import OverLimit
from ..sources import committed_tree


def committed_config(home: Path, revision: str | None) -> dict[str, Any] | None:
    """That of a folder at a revision or, with none, as it is staged. None if the folder has none there."""
    with committed_tree(home, revision) as found:
        if not found:
            return None
        tree, prefix = found

        def read(path: Path) -> bytes | None:
            return tree.read(path.as_posix()) if not path.is_absolute() and tree.file(path.as_posix()) else None

        try:
            path = find_config(Path(prefix), read)
            return read_config(path, read) if path else None
        except (SkillsError, OverLimit) as error:
            raise SkillsError(f"{f'At {revision}' if revision else 'As it is staged'}: {error}") from None


def committed_settings(home: Path, revision: str) -> Settings:
    """Settings that cannot be read vouch for nothing."""
    with suppress(SkillsError):
        return plugin_settings(committed_config(home, revision) or {}) or Settings()
    return Settings()
