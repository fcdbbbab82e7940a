"""The keys of `.claude/settings.json` that change the listing."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from ...limits import Positive
from ...parsing.data_files import mapping, read_data, strings
from ..javascript import is_yes
from ..place import Place
from .options import ClaudeOptions

KEYS = (
    *("skillOverrides", "skillListingMaxDescChars", "skillListingBudgetFraction", "disableBundledSkills", "model"),
    *("env.SLASH_COMMAND_TOOL_CHAR_BUDGET", "env.CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"),
    *("env.CLAUDE_CODE_DISABLE_1M_CONTEXT", "env.ANTHROPIC_MODEL"),
    *("permissions.allow", "permissions.ask", "permissions.deny"),
    "enabledPlugins.cc-plugin-plugin-authoring@builtin",
)
_OLDER_MODEL = re.compile(r"claude-3|haiku-4|sonnet-4|opus-4(?!-[78])")


class _Permissions(msgspec.Struct):
    allow: list[Any] = []
    ask: list[Any] = []
    deny: list[Any] = []


class _Valid(msgspec.Struct, rename="camel"):
    """One value of another type voids the file. Claude Code checks many more keys than these."""

    skill_overrides: dict[str, Literal["on", "off", "name-only", "user-invocable-only"]] = {}
    skill_listing_max_desc_chars: Positive = 1536
    skill_listing_budget_fraction: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.01
    disable_bundled_skills: bool = False
    model: str = ""
    env: dict[str, Any] = {}
    enabled_plugins: dict[str, Any] = {}
    permissions: _Permissions = msgspec.field(default_factory=_Permissions)


@dataclass(frozen=True)
class ClaudeSettings:
    overrides: dict[str, str]
    budget: int
    most_characters: int
    bundled: bool
    plugin_authoring: bool
    denies_tool: bool
    notes: list[str]


def read_settings(cwd: Place, personal: Place | None, options: ClaudeOptions) -> ClaudeSettings:
    files = [
        ("user", personal and personal / "settings.json"),
        ("project", cwd / ".claude/settings.json"),
        *(("local", folder / ".claude/settings.local.json") for folder in dict.fromkeys([cwd, cwd.mount.root])),
    ]
    merged: dict[str, Any] = {}
    notes, denied = [], []
    for source, file in files:
        if source not in options.setting_sources or not file or not file.is_file():
            continue
        values = read_data(file.mount.tree, file.path)
        if values is None or not _is_valid(values):
            notes.append(f"`{file.path}` is not valid, so Claude Code silently passes over all of it.")
            continue
        denied += strings(mapping(values.get("permissions")).get("deny"))
        for key, value in values.items():
            merged[key] = mapping(merged.get(key)) | value if isinstance(value, dict) else value
    env = {key: str(value).lower() for key, value in mapping(merged.get("env")).items()}
    no_bundled = merged.get("disableBundledSkills") or is_yes(env.get("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"))
    return ClaudeSettings(
        merged.get("skillOverrides", {}),
        options.budget or _budget(merged, env),
        int(merged.get("skillListingMaxDescChars", 1536)),
        not no_bundled if options.bundled is None else options.bundled,
        options.bundled is not False
        and mapping(merged.get("enabledPlugins")).get("cc-plugin-plugin-authoring@builtin") is not False,
        not {"Skill", "Skill(*)", "*"}.isdisjoint(denied),
        notes,
    )


def _is_valid(values: dict[str, Any]) -> bool:
    try:
        msgspec.convert(values, _Valid)
    except (msgspec.ValidationError, UnicodeError):
        return False
    return True


def _budget(settings: dict[str, Any], env: dict[str, str]) -> int:
    if re.fullmatch(r"[1-9][0-9]{0,11}", given := env.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")):
        return int(given)
    model = env.get("ANTHROPIC_MODEL") or settings.get("model", "")
    is_older = bool(_OLDER_MODEL.search(model))
    is_small = (is_older and "[1m]" not in model) or is_yes(env.get("CLAUDE_CODE_DISABLE_1M_CONTEXT"))
    characters = (200_000 if is_small else 1_000_000) * (4 if is_older else 3)
    return max(1, int(characters * settings.get("skillListingBudgetFraction", 0.01)))
