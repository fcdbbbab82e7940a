"""A page is a template and its own data, so its key tells which pages an edit touches."""

from support import skill, skills, write

from mkdocs_skills_plugin.catalog import build_catalog, needed
from mkdocs_skills_plugin.config import Settings
from mkdocs_skills_plugin.site import Site
from mkdocs_skills_plugin.sources import Sources


def keys(repo):
    settings = Settings(agents=("claude-code",))
    with Sources(settings, repo, needed) as sources:
        site = Site(build_catalog(sources.snapshots(), settings), None, settings, repo, True, None)
        return {page.url.removeprefix("skills/"): page.key for page in site.pages}


def test_an_edit_changes_the_keys_of_the_pages_that_show_it_and_no_others(repo):
    before = keys(write(repo, skills("brew", "pour")))

    after = keys(write(repo, {".claude/skills/brew/SKILL.md": skill("brew", body="# Steps\n\nDo other work.\n")}))

    assert [url for url in before if before[url] != after[url]] == ["", "repo/working-tree/brew/"]
