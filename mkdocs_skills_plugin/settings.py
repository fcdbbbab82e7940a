"""The plugin's options. The plugin and the commands share them, so they know nothing of MkDocs."""

import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import platformdirs
from msgspec.structs import replace

from .errors import SkillsError, suggest
from .limits import Limits

T = TypeVar("T", bound=msgspec.Struct)
Text = Annotated[str, msgspec.Meta(min_length=1)]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Options as a user writes them: an unknown key is an error."""


class Source(Options, frozen=True):
    repo: Text  # a path or a git URL
    name: Text | None = None
    refs: tuple[Text, ...] = ()  # none: the files on disk, or a URL's default branch
    token_env: Text | None = None
    exclude: tuple[Text, ...] = ()
    root: str = ""

    def __post_init__(self) -> None:
        _require_inside(self.root, "root", "the repository")


class Mount(Options, frozen=True):
    source: Text
    ref: Text | None = None  # none: the source's first
    mount_path: Text | None = None

    def __post_init__(self) -> None:
        if self.mount_path and not self.mount_path.startswith("/"):
            raise ValueError("mount_path must be absolute, such as /workspace/app")


class Setup(Options, frozen=True):
    agent: Text
    mounts: tuple[Text | Mount, ...] = ()  # none: the first source
    options: dict[str, Any] = {}

    def full_mounts(self) -> list[Mount]:
        """The mounts, with `source@ref` spelt out."""
        return [
            Mount(mount.partition("@")[0], mount.partition("@")[2] or None) if isinstance(mount, str) else mount
            for mount in self.mounts
        ]

    def at_any_ref(self) -> "Setup":
        return replace(self, mounts=tuple(replace(mount, ref=None) for mount in self.full_mounts()))


class Settings(Options, frozen=True):
    enabled: bool = True  # MkDocs itself acts on this
    sources: tuple[Source, ...] = ()  # none: the repository that holds mkdocs.yml
    agents: tuple[Text, ...] = ()  # none: those that read a folder the sources have
    setups: dict[Text, Setup] = {}
    base: str | int | None = None  # !ENV makes a number of a commit that is all digits
    fail_on: tuple[Text, ...] = ()
    path: str = "skills"
    publish_files: bool = True
    templates: Text | None = None  # a folder whose files replace those of site_template/
    offline: bool = False
    cache_dir: Text | None = None
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        _require_inside(self.path, "path", "the site")

    def at(self, ref: str) -> "Settings":
        """With every source, and so every mount, at one ref."""
        sources = tuple(replace(source, refs=(ref,)) for source in self.sources or (Source("."),))
        return replace(self, sources=sources, setups={name: setup.at_any_ref() for name, setup in self.setups.items()})

    def with_only(self, sources: Collection[str]) -> "Settings":
        """With the setups that mount no other source, at whichever ref those are read."""
        setups = {
            name: setup.at_any_ref()
            for name, setup in self.setups.items()
            if all(mount.source in sources for mount in setup.full_mounts())
        }
        return replace(self, setups=setups)

    def cache(self, home: Path) -> Path:
        """By default outside the repository, where a pull request cannot plant anything."""
        if self.cache_dir:
            return (home / os.path.expanduser(self.cache_dir)).resolve()
        return platformdirs.user_cache_path("mkdocs-skills-plugin")


def tidy(path: str) -> str:
    """A relative path in the form that trees use."""
    normal = posixpath.normpath(path)
    return "" if normal == "." else normal


def _require_inside(path: str, option: str, place: str) -> None:
    if tidy(path).split("/")[0] == ".." or path.startswith("/") or "\\" in path:
        raise ValueError(f"{option} must be a relative path inside {place}")


def convert(values: object, kind: type[T], subject: str) -> T:
    """Check plain values against a type of options."""
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at ")
        where = where.replace("$.", "").replace("[...]", ".*")
        raise SkillsError(f"{subject}{', at ' + where if where else ''}: {_explain(problem, where, kind)}") from None


def _explain(problem: str, where: str, kind: type[msgspec.Struct]) -> str:
    holders: dict[str, type[msgspec.Struct]] = {"mounts": Mount, "sources": Source, "setups": Setup, "limits": Limits}
    holder = next((holder for key, holder in holders.items() if key in where), kind)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S):
        return f"unknown option `{unknown[1]}`. {suggest(unknown[1], holder.__struct_fields__)}"
    if missing := re.fullmatch(r"Object missing required field (.*)", problem):
        return f"{missing[1]} is missing. Add it."
    if re.fullmatch(r"Expected `str[^`]*`, got `(int|float|bool|date)`", problem):
        return "YAML did not read this as text. Put it in quotes: words such as `off`, and numbers, need them."
    if problem.startswith("Expected `int"):
        return "expected a whole number in plain digits, such as 8000."
    if problem.startswith("Expected `array"):
        return "expected a list. Write it as [a, b]."
    if problem.startswith("Expected `object"):
        return f"expected keys and values, such as `{holder.__struct_fields__[holder is Settings]}: ...`."
    if problem.startswith("Invalid enum value"):
        return f"{problem.split(maxsplit=3)[3]} is not one of its values. The manual lists them."
    return f"{problem}."
