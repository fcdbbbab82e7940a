"""How `verify` runs Copilot."""

import re

from ..driver import Driver, Launch, ScratchPaths, SentEntry
from .options import CopilotOptions

_BUILT_IN = ("customize-cloud-agent", "discover-resources", "github-pr-media")
_ENTRY = re.compile(r"<skill>\n  <name>(.*?)</name>\n.*?</location>\n</skill>", re.S)


def _launch(scratch: ScratchPaths, options: CopilotOptions) -> Launch:
    files = {
        ".copilot/settings.json": {"disabledSkills": _BUILT_IN, "disableAllHooks": True},
        ".copilot/config.json": {"trustedFolders": [scratch.repo] if options.trusted else []},
    }
    environment = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "openai",
        "COPILOT_PROVIDER_BASE_URL": f"{scratch.url}/v1",
        "COPILOT_MODEL": "any",
        "SKILL_CHAR_BUDGET": str(options.budget),
        "TERM": "xterm",
    }
    is_interactive = options.trusted and not options.headless  # in a terminal it would stop to ask for trust
    return Launch(["-i" if is_interactive else "-p", "hello"], environment, files=files, needs_terminal=is_interactive)


DRIVER = Driver(
    program="copilot",
    launch=_launch,
    is_wanted=lambda path, body: bool(body.get("tools")),
    pattern=r"(<available_skills>\n.*</available_skills>)",
    entries=lambda text: [SentEntry(match[1], match[0]) for match in _ENTRY.finditer(text)],
)
