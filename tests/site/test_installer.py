"""The real `skills` command, against a built site on a loopback sub-path."""

import os
import subprocess

import pytest
from support import build, program, served, skill, write


@pytest.mark.tool
def test_the_installer_gets_each_namesake_byte_for_byte(tmp_path):
    installer = program("skills")
    files = {
        "SKILL.md": skill("brew").replace("\n", "\r\n").encode(),
        "scripts/run.sh": b"#!/bin/sh\n",
        f"références/{'long-' * 25}name.md": "Thé.\n".encode(),
        "cup.bin": bytes(range(256)),
    }
    write(tmp_path / "one/.claude/skills/brew", files)
    write(tmp_path / "two/.claude/skills/brew", {"SKILL.md": skill("brew", "The other one.")})
    build(tmp_path, {"sources": [{"repo": "one"}, {"repo": "two"}]})
    project = write(tmp_path / "project", {})
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(write(tmp_path / "home", {})),
        "DO_NOT_TRACK": "1",
        "DISABLE_TELEMETRY": "1",
    }

    with served(tmp_path) as host:
        for name in ("brew", "two-brew"):
            arguments = [installer, "add", f"{host}/site", "--skill", name, "--agent", "codex", "--yes"]
            done = subprocess.run(arguments, cwd=project, env=environment, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, done.stdout + done.stderr

    brew = project / ".agents/skills/brew"
    assert {path.relative_to(brew).as_posix(): path.read_bytes() for path in brew.rglob("*") if path.is_file()} == files
    assert "The other one." in (project / ".agents/skills/two-brew/SKILL.md").read_text()
