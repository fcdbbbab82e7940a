"""What the recordings do not show: why Copilot refuses a file, where, and what mends it."""

import json
import subprocess
import sys

import pytest
from support import Link, announcement, catalog, commit, git, skill, skills, statuses, write

BREW = ".github/skills/brew/SKILL.md"
REFUSED = {
    "argument-hint: [file]": 'argument-hint: "[file]"',
    "argument-hint: [from] [to]": 'argument-hint: "[from] [to]"',
    "argument-hint: 3": 'argument-hint: "3"',
    'disable-model-invocation: "false"': "false",
    "user-invocable: no": "false",
}


def refusal(repo, text):
    [found] = catalog(write(repo, {BREW: text}), agents=["copilot"])["snapshots"][0]["skills"]
    return next(finding for finding in found["findings"] if finding["code"] == "not-loaded")


@pytest.mark.parametrize(("line", "mended"), REFUSED.items())
def test_a_refused_field_has_its_line_and_the_text_to_write(repo, line, mended):
    finding = refusal(repo, skill("brew", extra=f"license: MIT\n{line}\n"))

    assert finding["line"] == 5
    assert f"`{mended}`" in finding["fix"]


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        (skill("_Brew tea"), 2, "`name: brew-tea`"),
        (skill("brew", "x" * 1030), 3, "Shorten it by 6."),
    ],
)
def test_a_name_or_description_out_of_bounds(repo, text, line, fix):
    finding = refusal(repo, text)

    assert finding["line"] == line
    assert fix in finding["fix"]


def test_the_patch_makes_every_refused_file_load(repo):
    files = {f".github/skills/s{n}/SKILL.md": skill(f"s{n}", extra=f"{line}\n") for n, line in enumerate(REFUSED)}
    files[".claude/commands/go.md"] = "---\r\ndescription: Goes.\r\nargument-hint: [place]\r\n---\r\nGo.\r\n"
    commit(repo, files)
    assert set(statuses(announcement(repo, "copilot")).values()) == {"ignored"}

    with (repo.parent / "patch").open("wb") as patch:
        subprocess.run([sys.executable, "-m", "mkdocs_skills_plugin", "fix"], cwd=repo, stdout=patch, check=False)
    git(repo, "apply", repo.parent / "patch")

    assert statuses(announcement(repo, "copilot")) == dict.fromkeys(files, "announced")


def test_settings_that_have_no_effect_say_so(repo):
    files = skills("brew", root=".github/skills") | {".github/copilot/settings.json": '{"disabledSkills": ["brew"],}'}

    listing = announcement(write(repo, files), "copilot")

    assert statuses(listing) == {BREW: "announced"}
    assert "`.github/copilot/settings.json` has no effect" in listing["notes"][0]


def test_a_refused_marketplace_is_the_reason_once_installed(repo):
    marketplace = {"name": "acme", "plugins": [{"name": "kit", "source": "./kit"}]}
    write(repo, skills("wash", root="kit/skills") | {".claude-plugin/marketplace.json": json.dumps(marketplace)})

    [installed] = catalog(repo, agents=["copilot"])["snapshots"][0]["skills"][0]["installed"]

    assert (installed["status"], installed["reason"]) == ("ignored", "invalid-marketplace")
    assert "no `owner`" in installed["message"]


def test_a_plugins_skill_that_the_project_links_to_does_not_shadow_itself(repo):
    marketplace = {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    files = {".claude-plugin/marketplace.json": json.dumps(marketplace), ".github/skills": Link("../kit/skills")}

    listing = announcement(write(repo, skills("brew", root="kit/skills") | files), "copilot", install=["kit@acme"])

    assert [entry["status"] for entry in listing["entries"]] == ["announced"]


def test_a_command_in_a_subfolder_says_why_it_is_not_read(repo):
    [entry] = announcement(write(repo, {".claude/commands/git/push.md": "Push."}), "copilot")["entries"]

    assert (entry["status"], entry["reason"]) == ("ignored", "too-deep")
