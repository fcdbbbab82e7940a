"""What Codex declares."""

from ...parsing.data_files import Syntax
from ..agent import Agent, ManualSwitch, PluginSupport, SettingsFile
from .driver import DRIVER
from .entry import POLICY_FILE
from .listing import listing
from .manifests import MANIFESTS, MARKETPLACES
from .options import CodexOptions
from .settings import CONFIG, KEYS, larger_budget

_REACH = (
    "hooks",
    "mcp_servers",
    "plugins",
    "marketplaces",
    "notify",
    "approval_policy",
    "sandbox_mode",
    "sandbox_workspace_write",
)

AGENT = Agent(
    id="codex",
    title="Codex",
    version="0.177.3",
    evidence="recorded",
    folders=(".agents/skills", ".codex/skills"),
    options=CodexOptions,
    listing=listing,
    surroundings="Codex's own instructions on using skills come before this text.",
    assumptions=(
        "There are no personal skills. A stock install has bundled ones, which the option `bundled` counts.",
        "The project is trusted, so its `.codex/config.toml` applies.",
    ),
    folder_options=("cwd",),
    settings=(
        SettingsFile(CONFIG, tuple(KEYS), _REACH, Syntax.TOML, plugin_switch=("plugins", "*", "enabled")),
        SettingsFile(".codex/hooks.json", reach=("hooks",)),
        SettingsFile(".codex/rules/*.rules", reach=("*",)),
        SettingsFile(".codex/agents/*.toml", reach=("*",)),
    ),
    plugins=PluginSupport(MANIFESTS, MARKETPLACES, "codex plugin marketplace add", "codex plugin add"),
    larger_budget=larger_budget,
    manual=ManualSwitch("policy:\n  allow_implicit_invocation: false\n", POLICY_FILE),
    signs=(".codex", ".codex-plugin", ".agents/skills", ".agents/plugins", ".claude-plugin/marketplace.json"),
    reach_in_skill={POLICY_FILE: "dependencies"},
    driver=DRIVER,
)
