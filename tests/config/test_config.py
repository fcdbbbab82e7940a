"""mkdocs.yml as people save it, read for the commands."""

import json

import pytest
from support import command, skills, write

from mkdocs_skills_plugin.config import Settings, Source, plugin_settings, read_config
from mkdocs_skills_plugin.errors import SkillsError

CLEAN = "site_name: Thé\nplugins:\n  - search\n  - skills:\n      sources:\n        - repo: café\n"
CAFE = Settings(sources=(Source("café"),))


def settings(folder, text):
    return plugin_settings(read_config(write(folder, {"mkdocs.yml": text}) / "mkdocs.yml"))


def options(text):
    return f"plugins:\n  - skills: {text}\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "  \r\n"),
        "plugins:\n  search:\n  skills:\n    sources: [{repo: café}]",
        "x: &x {sources: [{repo: café}]}\nplugins: [skills: {<<: *x}]",
        CLEAN + "extra: [!relative $config_dir, !!python/name:material.extensions.emoji.twemoji '']",
    ],
)
def test_each_way_of_saving_gives_the_same_settings(tmp_path, text):
    assert settings(tmp_path, text) == CAFE


@pytest.mark.parametrize("text", ["plugins: [skills]", "plugins:\n- skills:", "plugins: {skills: {}}"])
def test_the_plugin_without_options(tmp_path, text):
    assert settings(tmp_path, text) == Settings()


@pytest.mark.parametrize("text", ["", "site_name: x", "plugins:", "plugins: [search, {macros: {skills: 1}}]"])
def test_a_site_without_the_plugin(tmp_path, text):
    assert settings(tmp_path, text) is None


def test_environment_variables(tmp_path, monkeypatch):
    text = options("{base: !ENV [SKILLS_BASE, null], offline: !ENV [SKILLS_OFFLINE, false]}")
    monkeypatch.setenv("SKILLS_BASE", "")
    monkeypatch.delenv("SKILLS_OFFLINE", raising=False)
    assert settings(tmp_path, text) == Settings()
    monkeypatch.setenv("SKILLS_BASE", "origin/main")
    monkeypatch.setenv("SKILLS_OFFLINE", "true")
    assert settings(tmp_path, text) == Settings(base="origin/main", offline=True)


def test_inherit_merges_maps_through_each_parent(tmp_path):
    write(tmp_path, {"a/one.yml": "INHERIT: two.yml", "a/two.yml": "plugins: {skills: {path: old, offline: true}}"})
    assert settings(tmp_path, "INHERIT: a/one.yml\nplugins: {skills: {path: new}}") == Settings(
        path="new", offline=True
    )


def test_python_tags_and_hooks_never_run(repo):
    text = "hooks: [hook.py]\nx: !!python/object/apply:os.mkdir [ran]\ny: !!python/module:hook ''\n" + options("")
    write(repo, skills("brew") | {"mkdocs.yaml": text, "hook.py": "open('ran', 'w')"})

    done = command("scan", "--json", cwd=repo)

    assert json.loads(done.stdout)["snapshots"][0]["skills"][0]["name"] == "brew"
    assert not (repo / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.encode("latin-1"), "Save it as UTF-8"),
        ("a: 1\nplugins:\n\t- skills", "line 3.*Mend"),
        ("a: b: https://ci:s3cret@example.com", "line 1.*Mend"),
        ("a: \x00", "control character"),
        ("a: 2024-13-45", "quotes"),
        ("a: !!bool maybe", "quotes"),
        ("a: !!timestamp noon", "quotes"),
        ("a: !ENV {b: c}", "line 1"),
        pytest.param("a: " + "[" * 600 + "]" * 600, "nested too deeply", id="deep"),
        ("- skills", "must hold keys and values"),
        ("INHERIT: mkdocs.yml", "inherits from itself"),
        ("INHERIT: gone.yml", "`gone.yml`.*Mend its INHERIT"),
        ("INHERIT: .", "Mend its INHERIT"),
        ('INHERIT: "a\\0"', "Mend its INHERIT"),
        ("plugins:\n  - skills:\n    sources: []", "Indent"),
        (options("{source: []}"), "unknown option `source`. Did you mean sources?"),
        (options("{sources: [{repo: ., ref: main}]}"), r"sources\[0\].*Did you mean refs"),
        (options("{sources: [{name: x}]}"), "`repo` is missing"),
        (options("{sources: [.]}"), "such as `repo: ...`"),
        (options("{sources: [{repo: ., refs: main}]}"), "expected a list"),
        (options("{sources: [{repo: ., refs: [1.10]}]}"), "Put it in quotes"),
        (options("{sources: [{repo: ., root: ../x}]}"), "root must be a relative path inside"),
        (options("{limits: {fetch_seconds: 0}}"), "limits.fetch_seconds"),
        (options("[sources]"), "expected keys and values"),
        (options("false"), "expected keys and values"),
    ],
)
def test_a_mistake_is_one_line_with_its_cause(tmp_path, text, message):
    with pytest.raises(SkillsError, match=message) as error:
        settings(tmp_path, text)
    assert "\n" not in str(error.value)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize("text", ["plugins: [", options("{sources: [{repo: absent}]}")])
def test_the_command_exits_2_without_a_traceback(repo, text):
    done = command("scan", cwd=write(repo, {"mkdocs.yml": text}))

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("Error: ")
