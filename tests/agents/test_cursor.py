"""Cursor follows its manual, and what only its users report is uncertain."""

import pytest
from support import Link, announcement, skill, skills, statuses, write

BREW = ".cursor/skills/brew/SKILL.md"
CASES = [
    *(
        (f"{folder}/skills/brew/SKILL.md", skill("brew"), "announced")
        for folder in (".cursor", ".agents", ".claude", ".codex")
    ),
    (".cursor/skills/drinks/hot/brew/SKILL.md", skill("brew"), "announced"),
    (".github/skills/brew/SKILL.md", skill("brew"), "ignored"),
    ("cafe/.cursor/skills/brew/SKILL.md", skill("brew"), "deferred"),
    ("cafe/.agents/skills/brew/SKILL.md", skill("brew"), "deferred"),
    (BREW, skill("brew", extra="paths: ['*.py']\n"), "deferred"),
    (BREW, skill("brew", extra="globs: '*.py, *.js'\n"), "deferred"),
    (BREW, skill("brew", extra="disable-model-invocation: true\n"), "hidden"),
    (BREW, "\ufeff" + skill("brew").replace("\n", "\r\n"), "announced"),
    (BREW, skill("make-tea"), "announced, uncertain"),
    (BREW, skill("brew", "Use when: asked."), "ignored, uncertain"),
    (BREW, "---\nname: brew\n---\n", "ignored, uncertain"),
    (".cursor/skills/.old/brew/SKILL.md", skill("brew"), "announced, uncertain"),
    ("cafe/.claude/skills/brew/SKILL.md", skill("brew"), "ignored, uncertain"),
    (".grok/skills/brew/SKILL.md", skill("brew"), "ignored, uncertain"),
]


def outcomes(repo, files):
    entries = announcement(write(repo, files), "cursor")["entries"]
    return {one["path"]: f"{one['status']}, uncertain" if one["uncertain"] else one["status"] for one in entries}


@pytest.mark.parametrize(("path", "text", "outcome"), CASES)
def test_a_status(repo, path, text, outcome):
    assert outcomes(repo, {path: text}) == {path: outcome}


def test_of_two_copies_its_own_is_reported_to_win(repo):
    copy = ".claude/skills/brew/SKILL.md"

    assert outcomes(repo, {BREW: skill("brew"), copy: skill("brew")}) == {
        BREW: "announced",
        copy: "shadowed, uncertain",
    }


def test_a_linked_skill_is_listed_once(repo):
    files = skills("brew", root=".agents/skills") | {".claude/skills/brew": Link("../../.agents/skills/brew")}

    assert outcomes(repo, files) == {".agents/skills/brew/SKILL.md": "announced"}


def test_the_text_is_a_reconstruction_with_no_cap(repo):
    listing = announcement(write(repo, skills(*(f"tea-{number:03}" for number in range(300)))), "cursor")

    assert (listing["evidence"], listing["size"]["limit"]) == ("documented", None)
    assert set(statuses(listing).values()) == {"announced"}
    assert listing["text"].split("\n")[1] == (
        '<agent_skill fullPath="/workspace/repo/.claude/skills/tea-000/SKILL.md">Handles tea-000 work.</agent_skill>'
    )
