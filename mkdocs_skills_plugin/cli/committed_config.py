"""mkdocs.yml as git holds it, so that a change cannot choose how it is reviewed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..config import Override, Settings, find_config, plugin_settings, read_config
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


def without_added_accepts(settings: Settings, base: Settings, head: Settings) -> Settings:
    added = {*_accepts(head)} - {*_accepts(base)}
    overrides = [
        replace(one, accept={word: why for word, why in one.accept.items() if (one.match, word) not in added})
        for one in _one_pattern_each(settings)
    ]
    return replace(settings, overrides=tuple(overrides))


def _accepts(settings: Settings) -> Iterator[tuple[object, str]]:
    return ((override.match, word) for override in _one_pattern_each(settings) for word in override.accept)


def _one_pattern_each(settings: Settings) -> Iterator[Override]:
    for override in settings.overrides:
        patterns = (override.match,) if isinstance(override.match, str) else override.match
        yield from (replace(override, match=pattern) for pattern in patterns)
