"""A repository in which every piece of text tries to be more than text."""

from support import Link, commit, git, skill

PAYLOAD = "<img src=x onerror=window.pwned=1>\"'><script>window.pwned=1</script>{{ 6 * 7007 }}{% if %}"
FILE_NAME = "<img src=x onerror=window.pwned=1>{{6*7007}}\"'"
REF = "<img/src=x/onerror=window.pwned=1>"
SECRET = "outside-the-repository"
EXTENSIONS = ["attr_list", "md_in_html", "admonition", "pymdownx.snippets", "pymdownx.superfences"]
BODY = f"""# {PAYLOAD}

{PAYLOAD}

--8<-- "secret.txt"

```{PAYLOAD}
--8<-- "secret.txt"
{{{{ kettle() }}}}
```

```mermaid
graph TD
```

[click](javascript:window.pwned=1) [data](data:text/html,x) [t](https://example.com/"onmouseover="x "a\\" b")
![remote](https://example.com/pixel.png) ![vector](logo.svg) [page](page.html) [up](../../../../secret.txt)

A paragraph
{{: onclick="window.pwned=1" }}

<div markdown="1"><iframe src="https://example.com"></iframe></div>

<!-- skills:card nope --> <a href="skill:nope">x</a>

| a |
|---|
| b | beyond the last column |

\x1b]0;title\x07 \x00
"""


def hostile_repository(folder):
    """The secret lies beside it, where the site's own snippets could read it."""
    quoted = "'" + PAYLOAD.replace("'", "''") + "'"
    keys = ("when_to_use", "argument-hint", "allowed-tools", "tags", "paths-to", "icon", "template")
    repo = commit(folder / "repo", {"README.md": "Base.\n"}, tag="base")
    (folder / "secret.txt").write_text(SECRET)
    commit(
        repo,
        {
            ".claude/skills/attack/SKILL.md": skill(
                quoted, f"'findme {quoted[1:]}", "".join(f"{key}: {quoted}\n" for key in keys), BODY
            ),
            ".claude/skills/attack/page.html": "<script>window.pwned=1</script>",
            ".claude/skills/attack/logo.svg": "<svg xmlns='http://www.w3.org/2000/svg' onload='window.pwned=1'/>",
            f".claude/skills/attack/{FILE_NAME}/{FILE_NAME}.md": BODY,
            ".claude/skills/attack/up": Link("../../../../secret.txt"),
            ".claude/skills/attack/absolute": Link(str(folder / "secret.txt")),
            ".claude/skills/outside/SKILL.md": Link("../../../../secret.txt"),
            f".claude/skills/{FILE_NAME}/SKILL.md": "No front matter.\n",
            ".claude/skills/\x1b[31m\n::error::red/SKILL.md": skill("'::error::red ##[error]'", '"\\e[2J\\u202e"'),
            f"{FILE_NAME}/.claude-plugin/plugin.json": '{"name": "<img src=x onerror=window.pwned=1>"}',
            f"{FILE_NAME}/skills/shipped/SKILL.md": skill("shipped"),
            "CODEOWNERS": "* @<img/src=x/onerror=window.pwned=1>\n",
        },
    )
    git(repo, "commit", "-q", "--amend", "--no-edit", "--author", "{{ 6 * 7007 }} &lt;b&gt; <x@example.com>")
    git(repo, "branch", REF)
    return repo
