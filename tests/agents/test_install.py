"""The `install` option, and the verdicts of library skills once they are installed."""

import pytest
from support import announcement, catalog, skill, skills, statuses, write

from mkdocs_skills_plugin.agents import AGENTS
from mkdocs_skills_plugin.errors import SkillsError


@pytest.mark.parametrize("agent", AGENTS)
def test_an_installed_skill_is_announced_as_if_it_lay_in_the_agents_folder(tmp_path, agent):
    own = skills("own", root=AGENTS[agent].folders[0])
    library = write(tmp_path / "library/repo", own | skills("brew", "pour", root="skills"))
    copied = write(tmp_path / "copied/repo", own | skills("brew", "pour", root=AGENTS[agent].folders[0]))

    listing = announcement(library, agent, install=["skills/*"])

    assert listing["text"] == announcement(copied, agent)["text"]
    assert statuses(listing)["skills/brew/SKILL.md"] == "announced"


def test_a_path_that_matches_nothing_is_told_where_the_skills_are(repo):
    with pytest.raises(SkillsError, match=r"Did you mean team/skills/\*\?"):
        announcement(write(repo, skills("brew", root="team/skills")), "codex", install=["skills/*"])


def test_a_library_skill_is_no_mistake_and_has_each_agents_verdict_once_installed(repo):
    write(repo, {"skills/brew/SKILL.md": "\ufeff" + skill("brew")})

    [snapshot] = catalog(repo, agents=["claude-code", "codex"])["snapshots"]

    assert [one["entries"][0]["reason"] for one in snapshot["announcements"]] == ["in-library"] * 2
    assert [(one["agent"], one["status"], one["reason"]) for one in snapshot["skills"][0]["installed"]] == [
        ("claude-code", "announced", "listed"),
        ("codex", "ignored", "byte-order-mark"),
    ]
