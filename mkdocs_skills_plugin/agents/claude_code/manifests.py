"""What Claude Code requires of a marketplace, an entry and a manifest."""

import re
from typing import Annotated, Any, NamedTuple

import msgspec

from ...parsing.data_files import mapping, string
from ...rules import Rule
from ...skills.manifest import Declaration
from ...skills.marketplace import Marketplace, MarketplaceEntry
from ...text import code_span
from ..place import Mount
from ..refusal import Refusal, checked, entry_for, lacks_dot_slash, require_folder, require_json
from ..workspace import InstalledPlugin

MANIFEST, MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"

_PLUGIN, _WHOLE = "Claude Code refuses the plugin", "Claude Code refuses the whole marketplace"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_ID_RULE = "Use only letters, digits, `.`, `_` and `-`, and start with a letter or digit."
_VENDOR = re.compile(r"https://github\.com/anthropics/", re.I)
_RESERVED = re.compile(
    r"(anthropic-)?agent-skills|claude-(code-(plugins|marketplace)|community|for-legal|for-financial-services)"
    r"|(knowledge-work|financial-services|first-party)-plugins|life-sciences|healthcare|inline|builtin"
    r"|(anthropic|claude)[\W_]*(marketplace|plugins).*|.*(official[\W_]*(anthropic|claude)|(anthropic|claude)[\W_]*official).*",
    re.I,
)
# The keys that hold paths, and how each path must end.
_ENDINGS = {"skills": "", "commands": "", "outputStyles": "", "agents": ".md", "hooks": ".json", "lspServers": ".json"}
_COMPONENTS = ("skills", "commands", "agents", "hooks", "outputStyles")
_Maps = str | list[Any] | dict[str, Any]


class _Person(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    email: str = ""
    url: str = ""


class _Command(msgspec.Struct):
    source: str = ""
    content: str = ""
    description: str = ""


class _Setting(msgspec.Struct):
    type: str
    title: str
    description: str


class _Manifest(msgspec.Struct, rename="camel"):
    """A wrong type under a key that only describes the plugin does no harm here, though it does in an entry."""

    name: str
    version: str = ""
    skills: str | list[str] = []
    commands: str | list[str] | dict[str, _Command] = []
    agents: str | list[str] = []
    output_styles: str | list[str] = []
    hooks: _Maps = []
    mcp_servers: str | list[Any] | dict[str, dict[str, Any]] = []
    lsp_servers: _Maps = []
    dependencies: list[str | dict[str, Any]] = []
    user_config: dict[str, _Setting] = {}


class _Entry(_Manifest, kw_only=True):
    source: str | dict[str, Any]
    description: str = ""
    author: _Person | msgspec.UnsetType = msgspec.UNSET
    homepage: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][\w+.-]*:.")] | msgspec.UnsetType = msgspec.UNSET
    repository: str = ""
    license: str = ""
    category: str = ""
    keywords: list[str] = []
    tags: list[str] = []
    strict: bool = True


class _Marketplace(msgspec.Struct):
    name: str
    owner: _Person
    plugins: list[Any]
    version: str = ""
    description: str = ""
    metadata: dict[str, Any] = {}


class Accepted(NamedTuple):
    installed: InstalledPlugin
    manifest: Declaration | None
    entry: MarketplaceEntry | None

    @property
    def main(self) -> dict[str, Any]:
        """An entry stands in for a missing manifest."""
        return one.values if (one := self.manifest or self.entry) else {}

    @property
    def name(self) -> str:
        return string(self.main.get("name")) or self.installed.root.name

    @property
    def id(self) -> str:
        return self.entry.id if self.entry else self.installed.plugin.id


def accept(installed: InstalledPlugin) -> Accepted:
    """Raises a refusal."""
    if entry := entry_for(installed, (MARKETPLACE,), "Claude Code"):
        _check_marketplace(entry.marketplace, installed.listed_in or installed.mount)
        _check_entry(entry)
    require_folder(installed)
    if not (file := installed.plugin.manifests.get(MANIFEST)):
        return Accepted(installed, None, entry)
    require_json(file, "invalid-manifest")
    name = checked(file.top, _Manifest, "invalid-manifest", _PLUGIN).name
    if not name or " " in name:
        raise _bad_name(file.top, "invalid-manifest", f"{_PLUGIN}: it needs a `name` without spaces.")
    _check_paths(file.top, "invalid-manifest")
    if entry and entry.values.get("strict") is False and (keys := [key for key in _COMPONENTS if key in entry.values]):
        message = f"{_PLUGIN}: it has a manifest, while its entry has `strict: false` and `{keys[0]}`."
        fix = "Remove `strict`, so that the entry adds to the manifest."
        raise Refusal.of("invalid-marketplace", entry.finding(Rule.MANIFEST_FIELD, message, fix, "strict"))
    return Accepted(installed, file.top, entry)


def _check_marketplace(marketplace: Marketplace, mount: Mount) -> None:
    top = marketplace.manifest.top
    require_json(marketplace.manifest, "invalid-marketplace")
    name = checked(top, _Marketplace, "invalid-marketplace", _WHOLE).name
    if not _ID.fullmatch(name):
        raise _bad_name(top, "invalid-marketplace", f"{_WHOLE}: its `name` is not allowed.")
    if _RESERVED.fullmatch(name) and not _VENDOR.match(mount.web or ""):
        message = f"{_WHOLE}: the name {code_span(name)} is kept for marketplaces from its vendor's repositories."
        raise Refusal.of("invalid-marketplace", top.finding(Rule.MANIFEST_FIELD, message, "Choose another.", "name"))


def _check_entry(entry: MarketplaceEntry) -> None:
    source = checked(entry, _Entry, "invalid-marketplace", _PLUGIN).source
    if not _ID.fullmatch(entry.name):
        raise _bad_name(entry, "invalid-marketplace", f"{_PLUGIN}: its entry's `name` is not allowed.")
    _check_paths(entry, "invalid-marketplace")
    if entry.path is None:
        return
    is_under_root = bool(entry.marketplace.plugin_root) and "/" not in entry.path
    is_plain = entry.path == "." or entry.path.startswith("./") or is_under_root
    if mapping(source) or not is_plain or ".." in entry.path.split("/"):
        message = f"{_PLUGIN}: a `source` in this repository must be text that starts with `./` and has no `..`."
        raise Refusal.of("invalid-marketplace", entry.source_correction(message))


def _check_paths(declaration: Declaration, reason: str) -> None:
    for key in (*_ENDINGS, "mcpServers"):
        for keys, path in declaration.paths(key).items():
            if not (path.startswith("./") or (key, path) == ("skills", ".") or (key == "mcpServers" and "://" in path)):
                raise Refusal.of(reason, lacks_dot_slash(declaration, keys, path, _PLUGIN))
            if not path.endswith(ending := _ENDINGS.get(key, "")):
                message = f"{_PLUGIN}: {code_span(path)} under `{key}` does not end in `{ending}`."
                fix = f"Name each `{ending}` file, or remove `{key}` if they lie in the usual place."
                raise Refusal.of(reason, declaration.finding(Rule.MANIFEST_PATH, message, fix, *keys))


def _bad_name(declaration: Declaration, reason: str, message: str) -> Refusal:
    return Refusal.of(reason, declaration.finding(Rule.MANIFEST_FIELD, message, _ID_RULE, "name"))
