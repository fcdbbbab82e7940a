"""The pipeline that `init` writes. Its scripts run here; GitLab does not."""

import json
import subprocess

import pytest
import yaml
from support import git, page, run


@pytest.fixture
def run_job(origin, check_out, runner_environment):
    def run_job(name, ref, **variables):
        """The job's result, and the paths that it says it leaves."""
        pipeline = yaml.safe_load((origin / ".gitlab-ci.yml").read_text(encoding="utf-8"))
        job, checkout = pipeline[".skills"] | pipeline[name], check_out(ref)
        environment = runner_environment | job["variables"] | variables
        environment |= {
            "CI_COMMIT_SHA": git(checkout, "rev-parse", "HEAD"),
            "CI_PROJECT_DIR": str(checkout),
            "SKILLS_PLUGIN_URL": "file:///plugin",
        }
        script = "\n".join(job["before_script"] + job["script"])
        shell = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(shell, cwd=checkout, env=environment, capture_output=True, text=True)
        left = [*job["artifacts"].get("paths", ()), *job["artifacts"].get("reports", {}).values()]
        return done, [checkout / path for path in left]

    return run_job


@pytest.fixture
def merge_request(origin):
    return {"CI_MERGE_REQUEST_DIFF_BASE_SHA": git(origin, "merge-base", "main", "change")}


def test_it_passes_gitlabs_schema(origin):
    done = run("check_jsonschema", "--builtin-schema", "vendor.gitlab-ci", ".gitlab-ci.yml", cwd=origin)

    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("ref", ["change", "refs/pull/1/merge"], ids=["the branch", "merged results"])
def test_the_review_runs_in_a_shallow_clone_with_the_bases_settings(run_job, origin, merge_request, ref):
    target = "" if ref == "change" else git(origin, "rev-parse", "main")

    done, [report] = run_job("skills-review", ref, **merge_request, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)

    assert done.returncode == 1, done.stderr
    assert "1 skill added (`sly`)" in done.stdout
    failing = [one for one in json.loads(report.read_bytes()) if one["severity"] == "blocker"]
    assert [(one["check_name"], one["location"]) for one in failing] == [
        ("hidden-text", {"path": ".claude/skills/sly/SKILL.md", "lines": {"begin": 6}})
    ]


def test_the_default_branch_leaves_an_empty_report_to_compare_with(run_job):
    _, [report] = run_job("skills-baseline", "main")

    assert json.loads(report.read_bytes()) == []


def test_the_preview_has_the_review_on_its_front_page(run_job, merge_request):
    done, [site] = run_job("skills-preview", "change", **merge_request)

    assert done.returncode == 0, done.stderr
    assert "1 skill added" in page(site, "index.html").text


def test_pages_are_built_for_their_address(run_job):
    done, [site] = run_job("skills-pages", "main", CI_PAGES_URL="https://team.example.com/skills")

    assert done.returncode == 0, done.stderr
    assert "https://team.example.com/skills/" in (site / "sitemap.xml").read_text(encoding="utf-8")
