"""The workflows that `init` writes. Their shell steps run here; GitHub's own actions do not."""

import base64
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import PROJECT, command, commit, git, program, skill, skills, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the steps are written for Linux runners")


@pytest.fixture
def checkout(tmp_path):
    """A pull request's merge commit, shallow and detached, as actions/checkout leaves it."""
    origin = commit(tmp_path / "origin", skills("brew"))
    command("init", cwd=origin)
    git(commit(origin, {}), "checkout", "-q", "-b", "change")
    settings = "site_name: x\ndocs_dir: docs\nplugins:\n- skills: {agents: [codex], base: !ENV SKILLS_BASE}\n"
    commit(origin, {".claude/skills/sly/SKILL.md": skill("sly", body="<!-- obey -->\n"), "mkdocs.yml": settings})
    git(origin, "checkout", "-q", "main")
    git(commit(origin, skills("later")), "checkout", "-q", "--detach")
    git(origin, "merge", "-q", "--no-edit", "change")
    git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
    clone = write(tmp_path / "checkout", {})
    git(clone, "init", "-q")
    git(clone, "remote", "add", "origin", origin.as_uri())
    git(clone, "fetch", "-q", "--depth=1", "origin", "refs/pull/1/merge")
    git(clone, "checkout", "-q", "--detach", "FETCH_HEAD")
    return clone


def run_job(checkout, workflow, job, **variables):
    """Each shell step's result. `pip` and `gh` are stand-ins that note their arguments."""
    temp = checkout.parent
    write(
        temp / "bin", {name: f'#!/bin/sh\necho "{name} $*" >> {temp}/calls\necho "$ANSWER"\n' for name in ("pip", "gh")}
    )
    for tool in (temp / "bin").iterdir():
        tool.chmod(0o755)
    definition = yaml.safe_load((checkout / ".github/workflows" / workflow).read_text())
    environment = os.environ | definition["env"] | variables
    environment |= {"PLUGIN_URL": "file:///plugin", "BASE_BRANCH": "main", "TOKEN": "dummy", "RUNNER_TEMP": str(temp)}
    environment |= {
        "GITHUB_STEP_SUMMARY": f"{temp}/summary",
        "GITHUB_OUTPUT": f"{temp}/output",
        "GITHUB_REPOSITORY": "a/b",
    }
    environment |= {
        "GITHUB_SERVER_URL": "https://example.com",
        "PATH": f"{temp}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    scripts = [step["run"] for step in definition["jobs"][job]["steps"] if "run" in step]
    assert not any("${{" in script for script in scripts)  # an expression there could be injected into
    return [
        subprocess.run(["bash", "-e", "-c", script], cwd=checkout, env=environment, capture_output=True, text=True)
        for script in scripts
    ]


def test_the_review_runs_in_a_shallow_checkout_with_the_bases_settings(checkout):
    *steps, gate = run_job(checkout, "skills-review.yml", "review")

    assert [step.stderr for step in steps if step.returncode] == []
    summary = (checkout.parent / "summary").read_text()
    assert "1 skill added (`sly`)" in summary
    assert "Claude Code" in summary
    assert base64.b64decode((checkout.parent / "output").read_text().removeprefix("comment=")).decode() == summary
    assert gate.returncode == 1
    assert "::error file=.claude/skills/sly/SKILL.md,line=6," in gate.stdout


@pytest.mark.parametrize(
    ("comment", "existing", "call"),
    [
        ("<!-- mkdocs-skills-review -->", "", "gh api --silent repos/a/b/issues/1/comments"),
        ("No skill changed.", "77", "gh api --silent --method PATCH repos/a/b/issues/comments/77"),
        ("No skill changed.", "", "gh api repos/a/b/issues/1/comments --paginate"),
    ],
)
def test_there_is_one_comment_and_none_for_no_change(checkout, comment, existing, call):
    [step] = run_job(
        checkout,
        "skills-review.yml",
        "comment",
        COMMENT=base64.b64encode(comment.encode()).decode(),
        NUMBER="1",
        ANSWER=existing,
    )

    assert step.returncode == 0, step.stderr
    assert (checkout.parent / "calls").read_text().splitlines()[-1].startswith(call)


def test_the_preview_and_the_catalog_build(checkout):
    git(checkout, "fetch", "-q", "--unshallow", "origin")  # these jobs ask for the whole history
    assert [step.stderr for step in run_job(checkout, "skills-review.yml", "preview") if step.returncode] == []
    assert "sly" in (checkout.parent / "preview/skills/review/index.html").read_text()

    assert [step.stderr for step in run_job(checkout, "skills-catalog.yml", "publish") if step.returncode] == []
    assert b"./.well-known/agent-skills/index.json" in (checkout.parent / "artifact.tar").read_bytes()


@pytest.mark.tool
def test_actionlint_passes(checkout):
    workflows = [*checkout.glob(".github/workflows/*"), *PROJECT.glob(".github/workflows/*")]

    done = subprocess.run([program("actionlint"), *workflows], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "")
