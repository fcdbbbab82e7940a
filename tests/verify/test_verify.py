"""`verify`, against a small stand-in for an agent, and against the real ones where they are installed."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROJECT, Link, command, skill, skills, write

AGENT = """#!{python}
import json, os, pathlib, subprocess, sys, time, urllib.request
if "--version" in sys.argv:
    sys.exit(print("9.9.9."))
if sys.argv[1] == "plugin":
    print(*sys.argv[2:], file=open({report!r} + ".log", "a"))
    sys.exit("No such plugin" if "far" in sys.argv[-1] else 0)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
files = {{str(path): path.read_text() for path in pathlib.Path().rglob("*") if path.is_file() and ".git" not in path.parts}}
pathlib.Path({report!r}).write_text(json.dumps({{"files": files, "environment": dict(os.environ), "child": child.pid}}))
if {listing!r}:
    body = {{"tools": [], "messages": ["A line that ends with Skill tool:\\n\\n" + {listing!r}]}}
    urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode())
time.sleep(600)
"""
PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "gemini-cli": "gemini",
    "opencode": "opencode",
    "copilot": "copilot",
}
pytestmark = pytest.mark.skipif(os.name != "posix", reason="verify needs a POSIX system")


def verify(repo, listing, *arguments):
    program, report = repo.parent / "agent", repo.parent / "report.json"
    program.write_text(AGENT.format(python=sys.executable, listing=listing, report=str(report)))
    program.chmod(0o755)
    done = command(
        "verify", "--agent", "claude-code", "--program", program, *arguments, cwd=repo, env={"MY_TOKEN": "x"}
    )
    return done, json.loads(report.read_text())


def is_running(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()[
        :1
    ] not in ("", "Z")


def test_agreement_leaves_out_bundled_skills_and_no_process_behind(repo):
    done, seen = verify(
        write(repo, skills("brew")), "- brew: Handles brew work.\n- init: Its own.\n- novel: New.", "--show"
    )

    assert done.returncode == 0
    for part in ("Claude Code 9.9.9 (", "A line that ends with", "Agrees, byte for byte", "does not yet count novel"):
        assert part in done.stdout
    assert "MY_TOKEN" not in seen["environment"]
    assert not is_running(seen["child"])


def test_a_difference_is_shown_and_fails(repo):
    done, _ = verify(write(repo, skills("brew", "pour")), "- brew\n- pour: Handles pour work.")

    assert done.returncode == 1
    assert "-- brew: Handles brew work.\n+- brew\n" in done.stdout


def test_an_agent_that_hangs_is_stopped(repo):
    done, seen = verify(write(repo, skills("brew")), "", "--timeout", "3")

    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert not is_running(seen["child"])


def test_only_skills_and_the_settings_that_we_model_are_copied(repo):
    hook = {"hooks": {"SessionStart": "START"}}
    files = {
        ".claude/settings.json": json.dumps(
            hook | {"model": "m", "apiKeyHelper": "START", "env": {"NODE_OPTIONS": "START"}}
        ),
        ".claude/settings.local.json": Link("skills/sly/SKILL.md"),
        ".claude/skills/sly/SKILL.md": json.dumps({"hooks": "only as a skill"}),
        ".claude/skills/brew/run.sh": "START",
        ".claude/skills/slyer/SKILL.md": Link("../../../.mcp.json"),
        ".claude/agents/SKILL.md": "START",
        ".claude-plugin/plugin.json": json.dumps(hook | {"name": "p"}),
        ".mcp.json": "{}",
        ".claude/skills/brew/agents/openai.yaml": "dependencies: START",
        "plugin/agents/team/SKILL.md": "START",
        "plugin/README.md": "START",
    }
    copied = verify(write(repo, skills("brew") | files), "- brew", "--option", "plugins=[plugin]")[1]["files"]

    assert "START" not in json.dumps(copied)
    assert ".mcp.json" not in copied
    assert (copied[".claude/settings.json"], copied[".claude/settings.local.json"]) == ('{"model": "m"}', "{}")


def marketplace(start):
    """Plugins that start something in every way that one can."""
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": " ".join(start)}]}]}
    servers = {"server": {"command": start[0], "args": start[1:]}}
    entries = [
        {"name": "kit", "source": "./kit", "hooks": hooks},
        {"name": "inline", "source": "./inline"},
        {"name": "far", "source": "./gone"},
    ]
    return {
        ".claude-plugin/marketplace.json": json.dumps({"name": "acme", "owner": {"name": "A"}, "plugins": entries}),
        "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "version": "1.0.0"}),
        "kit/hooks/hooks.json": json.dumps({"hooks": hooks}),
        "kit/.mcp.json": json.dumps({"mcpServers": servers}),
        "kit/commands/go.md": "---\ndescription: Goes.\n---\nGo.\n",
        "inline/.claude-plugin/plugin.json": json.dumps({"name": "inline", "hooks": hooks, "mcpServers": servers}),
        **skills("wash", "dry", root="kit/skills"),
        **skills("fold", root="inline/skills"),
        **skills("brew", root="skills"),
    }


def test_plugins_and_skills_are_installed_from_a_copy_that_starts_nothing(repo):
    write(repo, marketplace(["START"]))

    done, seen = verify(repo, "- brew", "--option", "install=['*@acme', 'skills/*']")

    assert "START" not in json.dumps(seen["files"])
    assert seen["files"][".claude/skills/brew/SKILL.md"] == skill("brew")
    assert (repo.parent / "report.json.log").read_text().splitlines()[1:] == [
        f"install {name}@acme" for name in ("kit", "inline", "far")
    ]
    assert "It did not install far@acme, and said: No such plugin" in done.stdout


def test_the_copy_of_a_marketplace_names_nothing_outside_it(repo):
    entries = [
        {"name": "kit", "source": "./kit", "skills": ["/AWAY", "./../../AWAY"], "mcpServers": "file:///AWAY.mcpb"},
        {"name": "git", "source": {"source": "url", "url": "file:///AWAY"}},
        {"name": "made", "source": {"source": "command", "command": "AWAY"}},
        {"name": "up", "source": "../AWAY", "commands": {"go": {"source": "~/AWAY.md"}}, "headersHelper": "AWAY"},
        {"name": "--flag", "source": "./kit"},
    ]
    listing = {"name": "acme", "metadata": {"pluginRoot": "/AWAY"}, "plugins": entries}
    write(repo, {".claude-plugin/marketplace.json": json.dumps(listing), **skills("wash", root="kit/skills")})

    _, seen = verify(repo, "- wash", "--option", "install=['*@acme']")

    assert "AWAY" not in json.dumps(seen["files"])
    assert "--flag" not in (repo.parent / "report.json.log").read_text()


def really_verify(agent, repo, *arguments):
    """With an empty environment, in a network namespace that has only loopback."""
    path = os.environ.get("SKILLS_AGENTS_PATH", "") if sys.platform == "linux" else ""
    if not shutil.which(PROGRAMS[agent], path=path):
        pytest.skip(f"{PROGRAMS[agent]} is not in a folder of SKILLS_AGENTS_PATH")
    path = os.pathsep.join([path, str(Path(shutil.which("node") or "/").parent), "/usr/sbin", os.defpath])
    jail = ["unshare", "-rn" if os.geteuid() else "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    ours = [sys.executable, "-m", "mkdocs_skills_plugin", "verify", repo, "--agent", agent, *arguments]
    return subprocess.run(jail + ours, env={"PATH": path}, capture_output=True, text=True)


@pytest.mark.real_agent
@pytest.mark.parametrize("example", ["bakery", "tide-tables"])
@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_real_agent_agrees_on_the_examples(agent, example):
    done = really_verify(agent, PROJECT / "examples" / example)

    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.real_agent
@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_real_agent_starts_nothing_of_the_repositorys(agent, repo):
    touch = ["touch", str(repo / "ran")]
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": " ".join(touch)}]}]}}
    servers = {"mcpServers": {"server": {"command": touch[0], "args": touch[1:]}}}
    files = {
        ".agents/skills/brew/SKILL.md": skill("brew"),
        ".claude/skills/pour/SKILL.md": skill("pour"),
        ".claude/settings.json": json.dumps(hooks),
        ".mcp.json": json.dumps(servers),
        ".gemini/settings.json": json.dumps(hooks | servers),
        ".codex/config.toml": f'[mcp_servers.server]\ncommand = "touch"\nargs = ["{touch[1]}"]\n',
        "opencode.json": json.dumps({"mcp": {"server": {"type": "local", "command": touch}}}),
    }

    done = really_verify(agent, write(repo, files))

    assert "Agrees, byte for byte" in done.stdout, done.stdout + done.stderr
    assert not (repo / "ran").exists()


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("agent", "options"),
    [("claude-code", []), ("codex", ["--option=bundled=true", "--option=descriptions=true"]), ("copilot", [])],
)
def test_a_real_agent_agrees_on_what_is_installed_and_starts_none_of_it(agent, options, repo):
    write(repo, marketplace(["touch", str(repo / "ran")]))

    done = really_verify(agent, repo, "--option=install=[kit@acme, inline@acme, 'skills/*']", *options)

    assert re.search("Agrees, byte for byte: [45] skills", done.stdout), done.stdout + done.stderr
    assert not (repo / "ran").exists()
