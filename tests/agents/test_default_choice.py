"""Which agents are asked when none is named."""

import pytest
from support import catalog, command, commit, skill, skills, statuses, write

NEEDING_A_SIGN = {"copilot", "cursor"}


def chosen(repo, files):
    return {one["agent"]: one for one in catalog(write(repo, files))["snapshots"][0]["announcements"]}


@pytest.mark.parametrize(
    ("sign", "agents"),
    [
        (".github/workflows/test.yml", set()),
        (".github/copilot-instructions.md", {"copilot"}),
        (".github/copilot/settings.json", {"copilot"}),
        (".github/skills/pour/SKILL.md", {"copilot"}),
        (".cursor/rules/tea.mdc", {"cursor"}),
        (".cursorrules", {"cursor"}),
    ],
)
def test_a_shared_folder_does_not_choose_an_agent_that_needs_a_sign(repo, sign, agents):
    files = skills("brew") | skills("wash", root=".agents/skills") | {sign: skill("pour")}

    assert NEEDING_A_SIGN.intersection(chosen(repo, files)) == agents


@pytest.mark.parametrize(
    ("folder", "agent"),
    [(".github/skills", "copilot"), (".cursor/skills", "cursor")],
)
def test_its_own_folder_alone_chooses_only_that_agent(repo, folder, agent):
    assert list(chosen(repo, skills("brew", root=folder))) == [agent]


def test_its_own_folder_in_a_package_chooses_it(repo):
    assert "cursor" in chosen(repo, skills("brew", root="cafe/.cursor/skills"))


def test_an_agent_in_use_hears_that_it_gets_no_skill(repo):
    listing = chosen(repo, skills("brew", root=".agents/skills") | {"CLAUDE.md": "# Notes\n"})["claude-code"]

    assert statuses(listing) == {".agents/skills/brew/SKILL.md": "ignored"}


@pytest.mark.parametrize("folder", [".windsurf/skills", ".kiro/skills", ".codeium/windsurf/skills", ".pi/agent/skills"])
def test_the_folder_of_an_agent_that_is_not_modelled_is_no_mistake(repo, folder):
    listings = chosen(repo, skills("brew", root=folder) | {".cursorrules": "", ".github/copilot-instructions.md": ""})

    assert {entry["reason"] for one in listings.values() for entry in one["entries"]} == {"other-agent"}


def test_an_agent_that_only_a_sign_chose_fails_no_gate(repo):
    """Each file here is fine for the agents of its folder, and refused, capped or shadowed by Copilot or Cursor."""
    commit(repo, skills("brew") | {".github/copilot-instructions.md": "", ".cursorrules": ""})
    many = {f".claude/skills/tea-{n}/SKILL.md": skill(f"tea-{n}", f"Brews tea {n}. " + "x" * 900) for n in range(17)}
    hint = {".claude/skills/pour/SKILL.md": skill("pour", extra="argument-hint: [cup]\n")}
    write(repo, many | hint | skills("brew", root=".cursor/skills") | skills("tea-0", root=".github/skills"))
    gate = ["--fail-on", "ignored,capped,shadowed"]

    for arguments in (["scan"], ["diff", "HEAD"]):
        by_default, by_name = (command(*arguments, *gate, *named, cwd=repo) for named in ([], ["--agent", "copilot"]))

        assert (by_default.returncode, by_name.returncode) == (0, 1), by_default.stdout + by_default.stderr
