"""How `verify` runs OpenCode."""

from .. import xml_listing
from ..driver import API_KEY, Driver, Launch, ScratchPaths
from .listing import OpenCodeOptions


def _launch(scratch: ScratchPaths, options: OpenCodeOptions) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{scratch.url}/v1", "apiKey": API_KEY},
        "models": {"any": {}},
    }
    config = {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        "enabled_providers": ["stand-in"],
        "provider": {"stand-in": provider},
    }
    files = {".config/opencode/opencode.json": config}
    off = (f"OPENCODE_DISABLE_{what}" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"))
    environment = {
        "OPENCODE_PURE": "1",
        "npm_config_offline": "true",
        "npm_config_registry": scratch.url,
        **dict.fromkeys(off, "1"),
    }
    return Launch(["run", "--title=verify", "--model=stand-in/any", "hello"], environment, files=files)


DRIVER = Driver(
    program="opencode",
    launch=_launch,
    is_wanted=lambda path, body: path.endswith("/chat/completions"),
    pattern=xml_listing.PATTERN,
    entries=xml_listing.entries,
    without_bundled=xml_listing.without_bundled,
)
