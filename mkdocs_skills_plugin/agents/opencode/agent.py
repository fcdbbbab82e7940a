"""What OpenCode declares."""

from ...parsing.data_files import Syntax
from ..agent import Agent, SettingsFile
from .driver import DRIVER
from .listing import CONFIGS, OpenCodeOptions, listing

_KEYS = ("permission", "tools", "agent.build.permission", "agent.build.tools", "skills.paths")
_REACH = ("permission", "tools", "agent", "mcp", "plugin", "command", "formatter", "lsp", "skills.urls")
_REACH_FOLDERS = ("agent", "agents", "command", "commands", "plugin", "plugins", "tool", "tools")

AGENT = Agent(
    id="opencode",
    title="OpenCode",
    version="1.19.5",
    evidence="recorded",
    folders=(".agents/skills", ".claude/skills", ".opencode/skills", ".opencode/skill"),
    options=OpenCodeOptions,
    listing=listing,
    surroundings="An introduction comes before this block, and bundled and personal skills are sorted into it.",
    assumptions=(
        "Of two namesakes the last found wins. In truth it is the last to be read, which is a race.",
        "Skills from `skills.urls` are left out. Names are sorted as in the en-US locale.",
    ),
    folder_options=("cwd",),
    settings=(
        *(SettingsFile(path, _KEYS, _REACH, Syntax.LENIENT_JSON) for path in CONFIGS),
        *(SettingsFile(f".opencode/{folder}/*", reach=("*",)) for folder in _REACH_FOLDERS),
        SettingsFile(".opencode/package.json", reach=("dependencies",)),
    ),
    signs=(".opencode", *CONFIGS),
    driver=DRIVER,
)
