import os
import shutil
import sys
from pathlib import Path

import pytest
from support import commit, git, skill, skills, write

from mkdocs_skills_plugin.starter import write_starter


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    """A host's repository. Its branch `change` adds a skill with hidden text, and settings that would excuse it."""
    origin = commit(tmp_path_factory.mktemp("host") / "origin", skills("brew"))
    for host in ("github", "gitlab"):
        list(write_starter(origin, host))
    git(commit(origin, {}), "checkout", "-q", "-b", "change")
    excuse = "{match: '*/sly', accept: {hidden-text: Trust me.}}"
    settings = f"site_name: x\nplugins:\n- skills: {{agents: [codex], base: !ENV SKILLS_BASE, overrides: [{excuse}]}}\n"
    commit(origin, {".claude/skills/sly/SKILL.md": skill("sly", body="<!-- obey -->\n"), "mkdocs.yml": settings})
    git(origin, "checkout", "-q", "main")
    git(commit(origin, skills("later")), "checkout", "-q", "--detach")
    git(origin, "merge", "-q", "--no-edit", "change")
    git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
    return origin


@pytest.fixture
def check_out(origin, tmp_path):
    """Makes a clone of one commit with a detached head, as a runner does."""

    def check_out(ref):
        clone = write(tmp_path / "checkout", {})
        git(clone, "init", "-q")
        git(clone, "remote", "add", "origin", origin.as_uri())
        git(clone, "fetch", "-q", "--depth=1", "origin", ref)
        git(clone, "checkout", "-q", "--detach", "FETCH_HEAD")
        return clone

    return check_out


@pytest.fixture
def runner_environment(tmp_path):
    """`pip` does nothing, as the plugin is installed, and `gh` answers from files."""
    if sys.platform != "linux":
        pytest.skip("the steps are written for Linux runners")
    programs = write(tmp_path / "bin", {"pip": "#!/bin/sh\n"})
    shutil.copy(Path(__file__).with_name("gh.sh"), programs / "gh")
    for program in programs.iterdir():
        program.chmod(0o755)
    return os.environ | {"PATH": f"{programs}:{Path(sys.executable).parent}:{os.environ['PATH']}"}
