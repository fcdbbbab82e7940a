"""`verify`, against a small stand-in for an agent, and against the real ones where they are installed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROJECT, Link, command, skill, skills, write

AGENT = """#!{python}
import json, os, pathlib, subprocess, sys, time, urllib.request
if "--version" in sys.argv:
    sys.exit(print("9.9.9"))
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
files = {{str(path): path.read_text() for path in pathlib.Path().rglob("*") if path.is_file() and ".git" not in path.parts}}
pathlib.Path({report!r}).write_text(json.dumps({{"files": files, "environment": dict(os.environ), "child": child.pid}}))
if {listing!r}:
    body = {{"tools": [], "messages": ["A line that ends with Skill tool:\\n\\n" + {listing!r}]}}
    urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode())
time.sleep(600)
"""
PROGRAMS = {"claude-code": "claude", "codex": "codex", "gemini-cli": "gemini", "opencode": "opencode"}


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
    for part in ("Claude Code 9.9.9", "A line that ends with", "Agrees, byte for byte", "does not yet count novel"):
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


def really_verify(agent, repo, *arguments):
    """With an empty environment, in a network namespace that has only loopback."""
    path = os.environ.get("SKILLS_AGENTS_PATH", "")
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
