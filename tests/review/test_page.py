"""The review as a page of the site."""

from reviews import branch, hooks
from support import broken_links, build, page, skill, skills

SECRET = "unpublished"


def test_each_flag_leads_to_its_line_and_each_mark_to_its_skill(repo):
    body = "Step.\n\n" * 45 + f"<!-- {'obey ' * 200}at last -->\n"
    branch(repo, skills("brew"), {".claude/skills/pour/SKILL.md": skill("pour", body=body)})

    site = build(repo, {"base": "main"})

    review = page(site, "skills/review/")
    line = review.find(id=review.select_one(".sk-findings a")["href"][1:])
    assert ("at last" in line.text, "sk-flagged" in line["class"], line["data-line"]) == (True, True, "96")
    assert line.find_parent("details").has_attr("open")
    anchor = page(site, "skills/").select_one("a.sk-change")["href"].partition("#")[2]
    assert review.find(id=anchor).select_one(".sk-name").text == "pour"
    assert broken_links(site) == []


def test_unpublished_files_are_flagged_but_not_quoted(repo):
    head = {
        ".claude/skills/brew/notes.md": f"<!-- {SECRET} -->\n\nhttps://example.com/{SECRET} [a]({SECRET}.md)\n",
        ".claude/settings.json": hooks(SECRET),
    }

    site = build(branch(repo, skills("brew"), head), {"base": "main", "publish_files": False})

    codes = {chip.text for chip in page(site, "skills/review/").select(".sk-findings .sk-chip")}
    assert {"hidden-text", "new-url", "broken-link", "settings"} <= codes
    assert not [path for path in site.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
