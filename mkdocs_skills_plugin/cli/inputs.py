"""A command line and ./mkdocs.yml become settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..agents import agent_named, layout
from ..catalog import Catalog, build_catalog, needed
from ..config import Settings, Source, find_config, plugin_settings, read_config
from ..errors import SkillsError, suggest
from ..sources import Sources, locate
from .arguments import agent_options
from .output import say


class Inputs:
    """Given a repository, or the contents of a mkdocs.yml as `config`, the file on disk is not read."""

    def __init__(
        self,
        repo: str | None = None,
        ref: str | None = None,
        agents: Sequence[str] = (),
        *,
        config: dict[str, Any] | None = None,
        home: Path = Path(),  # where mkdocs.yml is, and what relative paths in it start from
    ) -> None:
        self._home = home
        path = find_config(home.resolve()) if not repo and config is None else None
        self.config: dict[str, Any] = read_config(path) if path else config or {}
        settings = plugin_settings(self.config) or Settings(sources=(_source(repo or str(home.resolve())),))
        if agents:
            chosen = tuple(agent_named(name).id for name in agents)
            setups = {name: setup for name, setup in settings.setups.items() if setup.agent in chosen}
            settings = replace(settings, agents=chosen, setups=setups)
        self.settings = settings.at(ref) if ref else settings

    def sources(self, home: Path | None = None, *outputs: Path) -> Sources:
        """`outputs` are the folders that the command writes."""
        site = [self._home / str(self.config.get("site_dir") or "site")] if self.config else []
        written = [path.resolve() for path in (*site, *outputs)]
        return Sources(self.settings, (home or self._home).resolve(), needed, written)

    def catalog(self, options: Sequence[str]) -> Catalog:
        values = agent_options(options)
        with self.sources() as sources:
            catalog = build_catalog(sources.snapshots(), self.settings, values)
        for warning in catalog.warnings:
            say(f"Warning: {warning}")
        return catalog

    def of_one_source(self, name: str | None) -> "Inputs":
        """That one, or else the first."""
        named = self.sources().named()
        if name and name not in named:
            raise SkillsError(f"There is no source `{name}`. {suggest(name, named)}")
        chosen = name or next(iter(named))
        if len(named) > 1 and not name:
            say(f"Using the first source, {chosen}. Choose another with --source.")
        self.settings = replace(self.settings, sources=(named[chosen],), setups={})
        return self

    def keep_setup(self, name: str) -> None:
        if not (setup := self.settings.setups.get(name)):
            raise SkillsError(f"There is no setup `{name}` in mkdocs.yml. {suggest(name, self.settings.setups)}")
        self.settings = replace(self.settings, agents=(setup.agent,), setups={name: setup})


def project_folder() -> Path:
    """The nearest folder of this repository, from here upwards, that has a mkdocs.yml, or else its top."""
    here = Path.cwd().resolve()
    location, _ = locate(here)
    parts = layout().split(here.as_posix() + "/")
    top = Path(parts.above or "/") if parts and not location.is_git else location.top
    folders = (folder for folder in (here, *here.parents) if folder.is_relative_to(top))
    return next(filter(find_config, folders), top)


def _source(repo: str) -> Source:
    if Path(repo).is_dir() and (parts := layout().split(Path(repo).absolute().as_posix() + "/")):
        raise SkillsError(
            f"That folder is in `{parts.folder}`. Agents start from the repository's root: give {parts.above or '/'}."
        )
    return Source(repo)
