"""Which entries keep their description. Claude Code's own skills share the budget."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .settings import ClaudeSettings

# The width of each bundled entry. All but the last two keep their description whatever the budget.
BUNDLED = {
    "dataviz": 1447,
    "update-config": 707,
    "keybindings-help": 248,
    "code-review": 1075,
    "simplify": 188,
    "fewer-permission-prompts": 191,
    "loop": 344,
    "claude-api": 1184,
    "workflow-authoring": 252,
    "run": 368,
    "plugin-authoring": 275,
    "init": 67,
    "security-review": 90,
}
_UNPROTECTED = ("init", "security-review")
BUILT_IN = frozenset(BUNDLED) | {
    *("add-dir", "agents", "auto-mode-setup", "autocompact", "background", "batch", "branch", "btw", "bug", "cd"),
    *("clear", "color", "compact", "config", "context", "copy", "debug", "deep-research", "diff", "doctor", "effort"),
    *("exit", "export", "fast", "feedback", "focus", "fork", "goal", "heapdump", "help", "hooks", "ide", "insights"),
    *("keybindings", "list-agents", "login", "logout", "mcp", "memory", "mobile", "model", "output-style", "passes"),
    *("permissions", "plan", "plugin", "powerup", "recap", "release-notes", "reload-plugins", "reload-skills"),
    *("rename", "resume", "rewind", "run-skill-generator", "sandbox", "scroll-speed", "setup-bedrock", "skills"),
    *("status", "statusline", "stickers", "tasks", "team-onboarding", "terminal-setup", "theme", "tui", "usage"),
    *("verify", "workflows"),
}


class Widths(NamedTuple):
    full: int
    short: int


def bundled_widths(settings: ClaudeSettings, is_listed: Callable[[str], bool]) -> list[Widths]:
    widths = []
    for name, full in BUNDLED.items():
        is_plugin = name == "plugin-authoring"
        override = "on" if is_plugin else settings.overrides.get(name, "on")
        if (settings.plugin_authoring if is_plugin else settings.bundled) and is_listed(name):
            short = len(f"- {name}")
            if override == "name-only":
                widths.append(Widths(short, short))
            elif override == "on":
                widths.append(Widths(full, short if name in _UNPROTECTED else full))
    return widths


def total(widths: Sequence[int]) -> int:
    return sum(widths) + max(len(widths) - 1, 0)


def fits(entries: Sequence[Widths], budget: int) -> list[bool]:
    """All or nothing, in order. A short description may fit after a long one did not."""
    left = budget - total([entry.short for entry in entries])
    kept = []
    for entry in entries:
        cost = entry.full - entry.short
        is_kept = cost <= max(left, 0)
        kept.append(is_kept)
        if is_kept:
            left -= cost
    return kept
