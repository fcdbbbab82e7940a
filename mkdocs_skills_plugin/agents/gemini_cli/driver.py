"""How `verify` runs Gemini CLI."""

from .. import xml_listing
from ..driver import API_KEY, Driver, Launch, ScratchPaths
from .listing import GeminiOptions


def _launch(scratch: ScratchPaths, options: GeminiOptions) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False, "allowed": ["activate_skill"]},
    }
    trust = {scratch.repo: "TRUST_FOLDER" if options.trusted else "DO_NOT_TRUST"}
    files = {".gemini/settings.json": settings, ".gemini/trustedFolders.json": trust}
    # With one thread, the order in which it reads folders is no race.
    environment = {
        "GEMINI_API_KEY": API_KEY,
        "GOOGLE_GEMINI_BASE_URL": scratch.url,
        "GEMINI_CLI_NO_RELAUNCH": "1",
        "UV_THREADPOOL_SIZE": "1",
    }
    return Launch(["--model=pro", "--prompt=hello"], environment, files=files)


DRIVER = Driver(
    program="gemini",
    launch=_launch,
    is_wanted=lambda path, body: "streamGenerateContent" in path,
    pattern=xml_listing.PATTERN,
    entries=xml_listing.entries,
    without_bundled=xml_listing.without_bundled,
)
