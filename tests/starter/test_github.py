"""The workflows that `init` writes. Their shell steps run here; GitHub's own actions do not."""

import io
import json
import stat
import subprocess
import zipfile

import pytest
import yaml
from support import PROJECT, git, page, program, write

from mkdocs_skills_plugin.formats.review_markdown import MARKER

REVIEW = f"{MARKER}\n### Skills review\n"
SHA = "c0ffee" * 6 + "c0ff"


def workflow(repository, name):
    return yaml.safe_load((repository / ".github/workflows" / name).read_text(encoding="utf-8"))


@pytest.fixture
def run_job(origin, tmp_path, runner_environment):
    def run_job(name, job, cwd, **variables):
        """Each shell step's result."""
        definition = workflow(origin, name)
        environment = runner_environment | definition.get("env", {}) | variables
        environment |= {
            "BASE_BRANCH": "main",
            "GITHUB_REPOSITORY": "a/b",
            "GITHUB_SERVER_URL": "https://example.com",
            "GITHUB_STEP_SUMMARY": f"{tmp_path}/summary",
            "PLUGIN_URL": "file:///plugin",
            "RUNNER_TEMP": str(tmp_path),
            "TOKEN": "dummy",
        }
        scripts = [step["run"] for step in definition["jobs"][job]["steps"] if "run" in step]
        assert not any("${{" in script for script in scripts)  # an expression there could be injected into
        shell = ["bash", "-eo", "pipefail", "-c"]
        return [
            subprocess.run([*shell, one], cwd=cwd, env=environment, capture_output=True, text=True) for one in scripts
        ]

    return run_job


def test_the_review_runs_in_a_shallow_checkout_with_the_bases_settings(run_job, check_out, tmp_path):
    *steps, gate = run_job("skills-review.yml", "review", check_out("refs/pull/1/merge"))

    assert [step.stderr for step in steps if step.returncode] == []
    summary = (tmp_path / "summary").read_text(encoding="utf-8")
    assert "1 skill added (`sly`)" in summary
    assert "Claude Code" in summary
    assert (tmp_path / "comment.md").read_text(encoding="utf-8") == summary
    assert gate.returncode == 1
    assert "::error file=.claude/skills/sly/SKILL.md,line=6," in gate.stdout


def test_the_preview_has_the_review(run_job, check_out, tmp_path):
    checkout = check_out("refs/pull/1/merge")
    git(checkout, "fetch", "-q", "--unshallow", "origin")  # this job asks for the whole history

    assert [step.stderr for step in run_job("skills-review.yml", "preview", checkout) if step.returncode] == []

    assert "sly" in page(tmp_path / "preview", "skills/review/").text
    assert "1 skill added" in page(tmp_path / "preview", "index.html").text


def test_the_catalog_is_packed_with_its_dot_folders(run_job, check_out, tmp_path):
    assert [
        step.stderr for step in run_job("skills-catalog.yml", "publish", check_out("main")) if step.returncode
    ] == []

    assert b"./.well-known/agent-skills/index.json" in (tmp_path / "artifact.tar").read_bytes()


def test_each_attempt_deploys_an_artifact_of_its_own(origin):
    job = workflow(origin, "skills-catalog.yml")["jobs"]["publish"]
    upload, deploy = job["steps"][-2:]

    assert upload["with"]["name"] == deploy["with"]["artifact_name"] == "${{ env.ARTIFACT }}"
    assert "github.run_attempt" in job["env"]["ARTIFACT"]


def test_the_workflow_that_may_write_takes_only_the_reviews_artifact(origin):
    review, comment = workflow(origin, "skills-review.yml"), workflow(origin, "skills-comment.yml")
    [step] = comment["jobs"]["comment"]["steps"]
    uploaded = [one["with"]["name"] for one in review["jobs"]["review"]["steps"] if "upload" in one.get("uses", "")]

    assert comment[True]["workflow_run"]["workflows"] == [review["name"]]  # YAML reads the key `on` as true
    assert uploaded == [step["env"]["ARTIFACT"].replace("event.workflow_run.", "")]
    assert [job["permissions"] for job in review["jobs"].values()] == [{"contents": "read"}] * 2


def pull(number, sha=SHA, branch="change", repository="fork/b"):
    return {"number": number, "head": {"sha": sha, "ref": branch, "repo": repository and {"full_name": repository}}}


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)
    return buffer.getvalue()


@pytest.fixture
def comment(run_job, tmp_path):
    def comment(files, pulls=None, comments=(), size=None):
        """The request that the workflow sent and the comment's text, or None."""
        others = [pull(1, sha="0" * 40), pull(2, repository="other/b"), pull(3, branch="x"), pull(4, repository=None)]
        zipped = archive(files)
        artifacts = [
            {"id": 8, "name": "skills-comment-1", "size_in_bytes": 1},
            {"id": 9, "name": "skills-comment-2", "size_in_bytes": size or len(zipped)},
        ]
        answers = {
            "pulls": json.dumps(others) + json.dumps([pull(7)] if pulls is None else pulls),  # two pages
            "actions/runs/5/artifacts": json.dumps({"artifacts": artifacts}),
            "actions/artifacts/9/zip": zipped,
            "issues/7/comments": json.dumps(comments),
        }
        write(tmp_path / "api/repos/a/b", answers)
        event = {"HEAD_SHA": SHA, "HEAD_BRANCH": "change", "HEAD_REPOSITORY": "fork/b"}
        [step] = run_job("skills-comment.yml", "comment", tmp_path, RUN="5", ARTIFACT="skills-comment-2", **event)
        assert step.returncode == 0, step.stderr
        if not (tmp_path / "sent").exists():
            return None
        request, body = (tmp_path / "sent").read_text(encoding="utf-8").split("\n", 1)
        return request, json.loads(body)["body"]

    program("jq")
    program("unzip")
    return comment


def test_a_fork_gets_the_comment_on_the_pull_request_of_its_commit(comment, tmp_path):
    text = REVIEW + '$(touch ran) `touch ran` "→"\n'

    request, body = comment({"comment.md": text, "number": "1", "bin/jq": "#!/bin/sh\ntouch ran\n"})

    assert request == "POST repos/a/b/issues/7/comments"
    assert body == f"{MARKER}\n<sub>For {SHA}. A fork that edits the workflows can write what follows.</sub>\n\n{text}"
    assert [name for name in ("ran", "number", "bin/jq") if (tmp_path / name).exists()] == []


def test_only_the_workflows_own_comment_is_updated(comment):
    authors = {70: ("someone", MARKER), 71: ("github-actions[bot]", "Coverage"), 72: ("github-actions[bot]", REVIEW)}
    comments = [{"id": key, "user": {"login": login}, "body": body} for key, (login, body) in authors.items()]

    request, body = comment({"comment.md": "No skill changed.\n"}, comments=comments)

    assert request == "PATCH repos/a/b/issues/comments/72"
    assert body.startswith(MARKER)
    assert body.endswith("\nNo skill changed.\n")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param({"files": {"comment.md": "No skill changed.\n"}}, id="no change"),
        pytest.param({"files": {"comment.md": REVIEW}, "pulls": []}, id="a newer commit"),
        pytest.param({"files": {"comment.md": REVIEW}, "pulls": [pull(7), pull(8)]}, id="two bases"),
        pytest.param({"files": {"comment.md": REVIEW}, "size": 10**9}, id="a large artifact"),
        pytest.param({"files": {"../comment.md": REVIEW}}, id="another file"),
    ],
)
def test_there_is_no_comment_for(comment, case):
    assert comment(**case) is None


def test_a_long_text_is_cut_to_what_github_takes(comment):
    _, body = comment({"comment.md": REVIEW + "→" * 3_000_000})

    assert 60_000 < len(body.encode()) < 65_536


def test_a_link_in_the_artifact_is_not_followed(comment, tmp_path):
    write(tmp_path, {"private": REVIEW})
    link = zipfile.ZipInfo("comment.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16

    assert comment({link: str(tmp_path / "private")}) is None


@pytest.mark.tool
def test_actionlint_passes(origin):
    workflows = [*origin.glob(".github/workflows/*"), *PROJECT.glob(".github/workflows/*")]

    done = subprocess.run([program("actionlint"), *workflows], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "")
