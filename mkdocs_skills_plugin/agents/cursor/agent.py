"""What Cursor declares."""

from ...parsing.data_files import Syntax
from ..agent import Agent, ManualSwitch, SettingsFile
from ..options import AgentOptions
from .listing import FOLDERS, listing

AGENT = Agent(
    id="cursor",
    title="Cursor",
    version="August 2026, by its manual",
    evidence="documented",
    folders=FOLDERS,
    options=AgentOptions,
    listing=listing,
    surroundings="Cursor does not publish its wording. This text is a reconstruction from what its users report.",
    assumptions=(
        "Every skill is listed in full. The manual gives no budget or cap, though one user saw descriptions cut.",
        "The order is by skills folder, then by path, and nothing is escaped.",
        "There are no built-in or personal skills.",
    ),
    settings=(
        SettingsFile(".cursor/hooks.json", reach=("hooks",), syntax=Syntax.LENIENT_JSON),
        SettingsFile(".cursor/mcp.json", reach=("mcpServers",), syntax=Syntax.LENIENT_JSON),
        SettingsFile(".cursor/cli.json", reach=("permissions",), syntax=Syntax.LENIENT_JSON),
        SettingsFile(".cursor/agents/*.md", reach=("*",)),
        SettingsFile(".cursor/commands/*.md", reach=("*",)),
    ),
    manual=ManualSwitch("disable-model-invocation: true"),
    signs=(".cursor", ".cursorrules", ".cursorignore", ".cursor-plugin"),
    needs_sign=True,
)
