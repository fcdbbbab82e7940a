"""What GitHub Copilot declares."""

from ..agent import Agent, ManualSwitch, PluginSupport, SettingsFile
from . import settings
from .discovery import COMMANDS, FOLDERS
from .driver import DRIVER
from .entry import READER
from .listing import larger_budget, listing
from .options import CopilotOptions
from .plugins import MANIFESTS, MARKETPLACES

_REACH = ("hooks", "disableAllHooks", "enabledPlugins", "extraKnownMarketplaces")

AGENT = Agent(
    id="copilot",
    title="GitHub Copilot",
    version="1.0.102",
    evidence="recorded",
    folders=FOLDERS,
    command_folders=(COMMANDS,),
    options=CopilotOptions,
    listing=listing,
    surroundings="This block is in the system message. Copilot's built-in skills follow the repository's in it.",
    assumptions=(
        "The recordings are of the CLI, offline. What VS Code, the cloud agent or a signed-in CLI sends may differ.",
        "There are no personal or built-in skills. They rank below the repository's.",
        "Of several paths to one folder the shortest counts. In truth the file system decides.",
    ),
    folder_options=("cwd",),
    settings=(
        *(SettingsFile(path, settings.KEYS, _REACH) for path in settings.FILES),
        SettingsFile(".github/hooks/*.json", reach=("hooks",)),
        SettingsFile(".github/mcp.json", reach=("mcpServers",)),
        SettingsFile(".github/lsp.json", reach=("lspServers",)),
        SettingsFile(".vscode/mcp.json", reach=("servers",)),
        SettingsFile(".github/agents/*.md", reach=("*",)),
        SettingsFile(".github/prompts/*.prompt.md", reach=("*",)),
    ),
    plugins=PluginSupport(
        tuple(path for path in MANIFESTS if "/" in path),  # many a plugin.json belongs to something else
        MARKETPLACES,
        "copilot plugin marketplace add",
        "copilot plugin install",
    ),
    larger_budget=larger_budget,
    manual=ManualSwitch("disable-model-invocation: true"),
    signs=(
        ".github/skills",
        ".github/copilot-instructions.md",
        ".github/copilot",
        ".github/instructions",
        ".github/agents",
        ".github/plugin",
    ),
    needs_sign=True,
    reach_reader=READER,
    driver=DRIVER,
)
