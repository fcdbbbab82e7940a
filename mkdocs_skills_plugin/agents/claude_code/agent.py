"""What Claude Code declares."""

from ..agent import Agent, ManualSwitch, PluginSupport, SettingsFile
from .driver import DRIVER
from .listing import listing
from .manifests import MANIFEST, MARKETPLACE
from .options import ClaudeOptions
from .reader import READER
from .settings import KEYS, larger_budget

_REACH = (
    *("hooks", "permissions", "enabledPlugins", "extraKnownMarketplaces", "env", "sandbox", "statusLine", "agent"),
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper", "fileSuggestion"),
    *("enableAllProjectMcpServers", "enabledMcpjsonServers", "disableAllHooks"),
)

AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    version="2.1.358",
    evidence="recorded",
    folders=(".claude/skills",),
    options=ClaudeOptions,
    listing=listing,
    surroundings="A line of introduction comes before this text, and Claude Code's own skills follow it.",
    assumptions=(
        "A new install. Over budget, a person's own use decides which skills lose their description first.",
        "Unless `model` or the settings name another, the model is the default one, Opus 5.6, with a budget of 30,000.",
        "Names are sorted as in the en-US locale.",
        "The bundled skills are those of the version that was checked. They vary by version, and perhaps by account.",
    ),
    folder_options=("cwd", "plugins", "personal"),
    command_folders=(".claude/commands",),
    settings=(
        SettingsFile(".claude/settings.json", KEYS, _REACH, plugin_switch=("enabledPlugins", "*")),
        SettingsFile(".claude/settings.local.json", KEYS, _REACH, plugin_switch=("enabledPlugins", "*")),
        SettingsFile(".mcp.json", reach=("mcpServers",)),
        SettingsFile(".claude/agents/*.md", reach=("*",)),
    ),
    plugins=PluginSupport(
        (MANIFEST,),
        (MARKETPLACE,),
        "claude plugin marketplace add",
        "claude plugin install",
        adds_by_address=True,
    ),
    larger_budget=larger_budget,
    manual=ManualSwitch("disable-model-invocation: true"),
    signs=("CLAUDE.md", ".claude", ".claude-plugin"),
    is_fallback=True,
    reach_reader=READER,
    driver=DRIVER,
)
