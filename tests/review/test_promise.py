"""If an agent's text, an installed verdict or any byte of a skill or plugin differs, the review says so."""

import json
import random

import pytest
from reviews import hooks, marketplace, plugin, review
from support import Link, catalog, commit, git, skill, write

AGENTS = ("claude-code", "codex")
SKILLS = (
    ".claude/skills/brew",
    ".agents/skills/pour",
    "skills/shelf",
    "tea/skills/tea-steep",
    "app/.claude/skills/deep",
)
TEXTS = [
    *("Words.\n", "Words.\r\n", "Words.", "\ufeffWords.\n", "", b"\0\1", b"\0\2", b"\xff\n", b"\xfe\n", "x" * 5000),
    *(Link("../nowhere"), Link("../elsewhere"), Link("."), Link(".."), None),
]
VERSIONS = {
    **{
        f"{folder}/SKILL.md": [
            *(skill(name := folder.split("/")[-1]), skill(name, "Other."), skill("brew"), skill(name, "a: b")),
            *(skill(name).replace("\n", "\r\n"), skill(name, extra="disable-model-invocation: true\n"), None),
        ]
        for folder in SKILLS
    },
    **{f"{folder}/{name}": TEXTS for folder in (*SKILLS, "tea") for name in ("notes.md", "data/blob")},
    **dict.fromkeys(("tea/README.md", "tea/agents/a.md", "tea/commands/go.md", ".claude/commands/go.md"), TEXTS),
    "tea/hooks/hooks.json": [hooks("a"), hooks("b"), "{}", "{", None],
    "tea/.claude-plugin/plugin.json": ['{"name": "tea"}', '{"name": "tea",}', '{"name": "chai", "skills": "./data"}'],
    ".claude-plugin/marketplace.json": [
        *(marketplace(tea=source).popitem()[1] for source in ("./tea", "./skills", "./gone", {"source": "npm"})),
        None,
    ],
    ".claude/settings.json": ['{"skillOverrides": {"brew": "off"}}', '{"skillListingMaxDescChars": 9}', "{", None],
    ".codex/config.toml": ["", "[skills]\ninclude_instructions = false\n", None],
    ".codex/skills": [Link("../.claude/skills"), Link("../skills"), None],
    "src/app.py": TEXTS,
}


def facts(repo):
    """What the promise is about. The bytes come from git, not from the code under test."""
    [snapshot] = catalog(repo, agents=AGENTS, limits={"file_size": 4000})["snapshots"]
    places = [one["path"].removesuffix("/SKILL.md") for one in snapshot["skills"]]
    return (
        [one["text"] for one in snapshot["announcements"]],
        {one["path"]: one["installed"] for one in snapshot["skills"]},
        git(repo, "ls-files", "--stage", "--", "tea", *places),
    )


def change(repo, chance, size):
    for path in chance.sample(sorted(VERSIONS), size):
        file = repo / path
        if file.is_file() and not file.is_symlink() and chance.random() < 0.2:
            file.chmod(file.stat().st_mode ^ 0o111)
        else:
            write(repo, {path: chance.choice(VERSIONS[path])})
    commit(repo, {})


@pytest.mark.parametrize("seed", range(4))
def test_no_change_that_matters_is_called_no_change(repo, seed):
    chance = random.Random(seed)
    settings = {"plugins": [{"skills": {"agents": AGENTS, "limits": {"file_size": 4000}}}]}
    start = {f"{folder}/SKILL.md": VERSIONS[f"{folder}/SKILL.md"][0] for folder in SKILLS}
    commit(repo, start | plugin("tea", "tea") | marketplace(tea="./tea") | {"mkdocs.yml": json.dumps(settings)})
    git(repo, "checkout", "-q", "-b", "change")
    change(repo, chance, 12)
    before, differing = facts(repo), 0
    for _ in range(10):
        git(repo, "branch", "--force", "main")
        change(repo, chance, chance.choice([1, 1, 1, 2]))
        if (after := facts(repo)) != before:
            found = review(repo, *chance.choice([["HEAD"], []]))
            assert found["changes"] or found["sizes"], git(repo, "show")
            assert not found["summary"].startswith("No skill changed")
            differing += 1
        before = after
    assert differing >= 3
