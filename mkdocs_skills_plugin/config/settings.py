"""The plugin's options. The plugin and the commands share them, so they know nothing of MkDocs."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec.structs import replace

from ..limits import Limits
from ..tree import tidy

Text = Annotated[str, msgspec.Meta(min_length=1)]
State = Literal["recommended", "experimental", "deprecated", "unlisted"]


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Options as a user writes them: an unknown key is an error."""


class Source(Options, frozen=True):
    repo: Text  # a path or a git URL
    name: Text | None = None
    refs: tuple[Text, ...] = ()  # none: the files on disk, or a URL's default branch
    token_env: Text | None = None
    exclude: tuple[Text, ...] = ()
    root: str = ""
    library: tuple[Text, ...] = ("/skills/", "/SKILL.md")  # .gitignore lines: skills that are meant to be installed
    file_url: Text | None = None  # the form of a link to a file on the host, with {commit} and {path}

    def __post_init__(self) -> None:
        _require_inside(self.root, "root", "the repository")
        if self.file_url and not re.match(r"https?://[^/@]+/.*\{path\}", self.file_url):
            raise ValueError("file_url must be like https://git.example.com/tea/blob/{commit}/{path}, with no login")


class MountOption(Options, frozen=True):
    source: Text
    ref: Text | None = None  # none: the source's first
    mount_path: Text | None = None

    def __post_init__(self) -> None:
        if self.mount_path and not self.mount_path.startswith("/"):
            raise ValueError("mount_path must be absolute, such as /workspace/app")


class Setup(Options, frozen=True):
    agent: Text
    mounts: tuple[Text | MountOption, ...] = ()  # none: the first source
    options: dict[str, Any] = {}

    def full_mounts(self) -> list[MountOption]:
        """The mounts, with `source@ref` spelt out."""
        return [
            MountOption(mount.partition("@")[0], mount.partition("@")[2] or None) if isinstance(mount, str) else mount
            for mount in self.mounts
        ]

    def at_any_ref(self) -> "Setup":
        return replace(self, mounts=tuple(replace(mount, ref=None) for mount in self.full_mounts()))


class Override(Options, frozen=True):
    """What the catalog's keepers say of some skills. What is left out stays as it was."""

    match: Text | tuple[Text, ...]  # SOURCE/NAME, with *
    state: State | None = None
    category: Text | None = None
    tags: tuple[Text, ...] | None = None
    contact: Text | None = None
    note: Text | None = None
    replaced_by: Text | None = None
    original: bool | None = None
    accept: dict[Text, Text] = {}  # a finding code or gate word, and the reason

    @property
    def patterns(self) -> tuple[str, ...]:
        return (self.match,) if isinstance(self.match, str) else self.match


class Settings(Options, frozen=True):
    enabled: bool = True  # MkDocs itself acts on this
    sources: tuple[Source, ...] = ()  # none: the repository that holds mkdocs.yml
    agents: tuple[Text, ...] = ()  # none: those that read a folder the sources have
    setups: dict[Text, Setup] = {}
    overrides: tuple[Override, ...] = ()
    marketplace: Text | None = None  # the name under which the site is one
    search_model: Text | None = None  # a name on the Hugging Face Hub, or a folder
    base: str | int | None = None  # !ENV makes a number of a commit that is all digits
    fail_on: tuple[Text, ...] = ()
    path: str = "skills"
    publish_files: bool = True
    templates: Text | None = None  # a folder whose files replace the packaged ones
    offline: bool = False
    cache_dir: Text | None = None
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        _require_inside(self.path, "path", "the site")
        if self.marketplace and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.marketplace):
            raise ValueError("marketplace must be lower-case letters and digits, with single hyphens between words")

    def at(self, ref: str) -> "Settings":
        """With every source, and so every mount, at one ref."""
        sources = tuple(replace(source, refs=(ref,)) for source in self.sources or (Source("."),))
        return replace(self, sources=sources, setups={name: setup.at_any_ref() for name, setup in self.setups.items()})

    def cache(self, home: Path) -> Path:
        """By default outside the repository, where a pull request cannot plant anything."""
        if self.cache_dir:
            return (home / os.path.expanduser(self.cache_dir)).resolve()
        return platformdirs.user_cache_path("mkdocs-skills-plugin")


def _require_inside(path: str, option: str, place: str) -> None:
    if tidy(path).split("/")[0] == ".." or re.match("/|[A-Za-z]:/", path) or "\\" in path:
        raise ValueError(f"{option} must be a relative path inside {place}, with / between its folders")
