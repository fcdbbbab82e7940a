"""What Gemini CLI declares."""

from ...parsing.data_files import Syntax
from ..agent import Agent, SettingsFile
from .driver import DRIVER
from .listing import SETTINGS, GeminiOptions, listing

AGENT = Agent(
    id="gemini-cli",
    title="Gemini CLI",
    version="0.72.0",
    evidence="recorded",
    folders=(".agents/skills", ".gemini/skills"),
    options=GeminiOptions,
    listing=listing,
    surroundings="A heading and an introduction come before this block, and bundled and personal skills open it.",
    assumptions=("Folders come in descending order. Nothing sorts them, but that is what a run gives.",),
    folder_options=("cwd",),
    settings=(
        SettingsFile(
            SETTINGS,
            ("skills.disabled", "skills.enabled"),
            ("hooks", "mcpServers", "mcp", "tools"),
            Syntax.COMMENTED_JSON,
        ),
        SettingsFile(".gemini/agents/*.md", reach=("*",)),
        SettingsFile(".gemini/commands/*.toml", reach=("*",)),
        SettingsFile(".gemini/policies/*.toml", reach=("*",)),
    ),
    signs=("GEMINI.md", ".gemini", "gemini-extension.json"),
    driver=DRIVER,
)
