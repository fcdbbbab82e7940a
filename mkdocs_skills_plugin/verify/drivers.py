"""How each agent is started, and where its listing is in the request."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .runner import Launch

_KEY = "dummy"


class Driver(NamedTuple):
    program: str
    launch: Callable[[Path, Path, str, Any], Launch]  # from its home, the repository, the API's URL and its options
    is_wanted: Callable[[str, Any], bool]
    pattern: str  # the whole block in a string of the request; the group is what the repository decides


def listing_in(request: Any, driver: Driver) -> tuple[str, str]:
    """The block with the vendor's prose, and without. Both are empty if none was sent."""
    texts = _strings([value for key, value in request.items() if key != "tools"])
    match = next(filter(None, (re.search(driver.pattern, text, re.S) for text in texts)), None)
    return (match[0], match[1]) if match else ("", "")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _save(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def _claude_code(home: Path, repo: Path, url: str, options: Any) -> Launch:
    switches = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
    )
    environment = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": _KEY,
        "CLAUDE_CODE_TMPDIR": str(home),
        **dict.fromkeys(switches, "1"),
    }
    # An option beats the repository's settings, as --settings does.
    settings: dict[str, Any] = {"disableAllHooks": True}
    if options.budget:
        settings["env"] = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(options.budget)}
    if options.bundled is not None:
        settings["disableBundledSkills"] = not options.bundled
    if options.bundled is False:
        settings["enabledPlugins"] = {"cc-plugin-plugin-authoring@builtin": False}
    if options.personal:
        environment["CLAUDE_CONFIG_DIR"] = str(repo / options.personal)
    arguments = [
        "--print",
        "--verbose",
        "--no-session-persistence",
        "--input-format=stream-json",
        "--output-format=stream-json",
    ]
    arguments += [
        "--strict-mcp-config",
        f"--settings={json.dumps(settings)}",
        f"--setting-sources={','.join(options.setting_sources)}",
    ]
    arguments += (f"--plugin-dir={repo / folder}" for folder in options.plugins)
    arguments += [] if options.tools is None else [f"--tools={','.join(options.tools)}"]
    start = {"subtype": "initialize"} | ({} if options.skills == "all" else {"skills": options.skills})
    messages = [
        {"type": "control_request", "request_id": "1", "request": start},
        {"type": "user", "message": {"role": "user", "content": "hello"}},
    ]
    return Launch(arguments, environment, "".join(json.dumps(message) + "\n" for message in messages))


def _codex(home: Path, repo: Path, url: str, options: Any) -> Launch:
    off = ("check_for_update_on_startup", "analytics.enabled", "feedback.enabled", "skills.bundled.enabled")
    features = ("plugins", "apps", "shell_snapshot", "daemon_auto_start", "daemon_updates")
    provider = {"name": "stand-in", "base_url": f"{url}/v1", "env_key": "STAND_IN_KEY", "wire_api": "responses"}
    config = {
        **dict.fromkeys([*off, *(f"features.{feature}" for feature in features)], False),
        "model_provider": "stand_in",
        **{f"model_providers.stand_in.{key}": value for key, value in provider.items()},
        f"projects.{json.dumps(str(repo), ensure_ascii=False)}.trust_level": "trusted",
    }
    _save(home / ".codex/config.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in config.items()))
    arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
    if options.descriptions is not None:
        arguments.append(f"--config=features.omit_skill_descriptions={json.dumps(not options.descriptions)}")
    if options.budget:
        arguments.append(f"--config=skills.max_context_tokens={options.budget}")
    return Launch([*arguments, "hello"], {"STAND_IN_KEY": _KEY})


def _gemini_cli(home: Path, repo: Path, url: str, options: Any) -> Launch:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False, "allowed": ["activate_skill"]},
    }
    _save(home / ".gemini/settings.json", settings)
    _save(home / ".gemini/trustedFolders.json", {str(repo): "TRUST_FOLDER" if options.trusted else "DO_NOT_TRUST"})
    # With one thread, the order in which it reads folders is no race.
    environment = {
        "GEMINI_API_KEY": _KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_NO_RELAUNCH": "1",
        "UV_THREADPOOL_SIZE": "1",
    }
    return Launch(["--model=pro", "--prompt=hello"], environment)


def _opencode(home: Path, repo: Path, url: str, options: Any) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": _KEY},
        "models": {"any": {}},
    }
    config = {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        "enabled_providers": ["stand-in"],
        "provider": {"stand-in": provider},
    }
    _save(home / ".config/opencode/opencode.json", config)
    off = (f"OPENCODE_DISABLE_{what}" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"))
    environment = {
        "OPENCODE_PURE": "1",
        "npm_config_offline": "true",
        "npm_config_registry": url,
        **dict.fromkeys(off, "1"),
    }
    return Launch(["run", "--title=verify", "--model=stand-in/any", "hello"], environment)


_XML = r"(?:[^\n]+\n\n?){0,2}(<available_skills>\n.*</available_skills>)"
DRIVERS = {
    "claude-code": Driver(
        "claude",
        _claude_code,
        lambda path, body: path.partition("?")[0] == "/v1/messages" and "tools" in body,
        r"(?:\A|(?<=\n))[^\n]*Skill tool:\n\n(- .*?)(?=\n\n(?!- )|\n</system-reminder>|\n?\Z)",
    ),
    "codex": Driver(
        "codex",
        _codex,
        lambda path, body: path.endswith("/responses"),
        r"<skills_instructions>.*?\n(### (?:Skill roots|Available skills)\n.*)\n</skills_instructions>",
    ),
    "gemini-cli": Driver(
        "gemini", _gemini_cli, lambda path, body: "streamGenerateContent" in path, r"(?:\A|(?<=\n))" + _XML
    ),
    "opencode": Driver(
        "opencode", _opencode, lambda path, body: path.endswith("/chat/completions"), r"(?:\A|(?<=\n))" + _XML
    ),
}
