"""A skill's own metadata, and `overrides`."""

import pytest
from support import catalog, configure, run, skill, skills, write


def curation(repo, **settings):
    found = catalog(repo, **settings)["snapshots"][0]["skills"]
    return {one["name"]: (one["state"], one["category"], one["tags"], one["replaced_by"]) for one in found}


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("", (None, None, [], None)),
        ("category: Tea\ntags: [hot, green]\n", (None, "Tea", ["hot", "green"], None)),
        ("metadata:\n  category: Tea\n  tags: hot, green\n", (None, "Tea", ["hot", "green"], None)),
        ("metadata:\n  deprecated: true\n  superseded_by: pour\n", ("deprecated", None, [], "pour")),
        ("metadata:\n  Status: Deprecated\n  replaced-by: pour\n", ("deprecated", None, [], "pour")),
        ("metadata:\n  stability: beta\n", ("experimental", None, [], None)),
        ("metadata:\n  internal: true\n", ("unlisted", None, [], None)),
        ("metadata:\n  deprecated: false\n  status: stable\n", (None, None, [], None)),
        ("metadata: [odd]\ncategory: {a: b}\n", (None, None, [], None)),
    ],
)
def test_a_skills_own_metadata_gives_the_defaults(repo, extra, expected):
    assert curation(write(repo, {".claude/skills/brew/SKILL.md": skill("brew", extra=extra)}))["brew"] == expected


def test_a_later_override_wins_key_by_key(repo):
    write(repo, skills("pour", "stir") | {".claude/skills/brew/SKILL.md": skill("brew", extra="tags: [own]\n")})
    overrides = [
        {"match": "repo/*", "category": "Tea", "state": "experimental"},
        {"match": ["repo/b*", "repo/pour"], "state": "recommended"},
        {"match": "repo/pour", "tags": ["wet"], "replaced_by": "repo/stir"},
    ]

    assert curation(repo, overrides=overrides) == {
        "brew": ("recommended", "Tea", ["own"], None),
        "pour": ("recommended", "Tea", ["wet"], "repo/stir"),
        "stir": ("experimental", "Tea", [], None),
    }


def test_a_category_takes_the_letter_case_of_the_overrides(repo):
    write(repo, skills("pour") | {".claude/skills/brew/SKILL.md": skill("brew", extra="category: green tea\n")})

    found = curation(repo, overrides=[{"match": "pour", "category": "Green Tea"}])

    assert [category for _, category, _, _ in found.values()] == ["Green Tea", "Green Tea"]


def test_an_override_that_names_nothing_is_a_warning_with_the_near_matches(repo):
    overrides = [{"match": "repo/brw", "state": "deprecated"}, {"match": "repo/brew", "replaced_by": "repo/por"}]
    overrides.append({"match": "pour", "replaced_by": "pour"})

    done = run(
        "mkdocs", "build", "--strict", cwd=configure(write(repo, skills("brew", "pour")), {"overrides": overrides})
    )

    assert done.returncode == 1
    assert "`match: repo/brw` names no skill. Did you mean repo/brew" in done.stderr
    assert "`replaced_by: repo/por` names no skill. Did you mean repo/pour" in done.stderr
    assert "`replaced_by: pour` leads repo/pour to no other listed skill." in done.stderr
