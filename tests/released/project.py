"""The project whose outputs at the first release are in 0.1.0.json."""

import json

from support import Link, commit, configure, skill, skills

OPTIONS = {
    "enabled": True,
    "sources": [
        {"repo": ".", "name": "plugins", "exclude": ["drafts/**"]},
        {"repo": ".", "name": "changes", "refs": ["v1.0"], "root": "", "token_env": "UNUSED"},
    ],
    "agents": ["managed-agents", "claude-code", "cast", "jupyterlite", "codex", "gemini-cli", "opencode"],
    "setups": {
        name: {
            "agent": name,
            "mounts": [{"source": "changes", "ref": "v1.0", "mount_path": "/app"}, "plugins"],
            "options": options,
        }
        for name, options in {
            "managed-agents": {
                "attached": [{"name": "a", "path": "/a"}],
                "read_tool": True,
                "environment": "cloud",
                "template": "",
            },
            "claude-code": {
                "cwd": ".",
                "budget": 9000,
                "bundled": False,
                "skills": "all",
                "setting_sources": ["project"],
                "tools": ["Skill"],
                "plugins": ["kit"],
                "personal": "kit",
            },
            "cast": {
                "edition": "source",
                "trusted": True,
                "disabled": [],
                "discovery": True,
                "extra_paths": [],
                "global_paths": [],
                "other_skills": 1,
            },
            "jupyterlite": {
                "paths": [".agents/skills"],
                "allow_hidden": True,
                "registered": [{"name": "a", "description": "A."}],
            },
            "codex": {"cwd": ".", "descriptions": True, "budget": 900},
            "gemini-cli": {"cwd": ".", "trusted": True},
            "opencode": {"cwd": "."},
        }.items()
    },
    "base": "v1.0",
    "fail_on": [],
    "path": "skills",
    "publish_files": True,
    "offline": False,
    "cache_dir": "../cache",
    "limits": dict.fromkeys(
        ("file_size", "skill_size", "skill_files", "page_size", "front_matter_size", "link_depth", "fetch_seconds"),
        90_000,
    )
    | {"front_matter_depth": 9},
}
DIFF = [
    "diff",
    "v1.0",
    "HEAD",
    "--format",
    "json",
    "--fail-on",
    "ignored,capped,shadowed,spec,hidden-text,unowned,added,reach",
]


def make(folder):
    namesakes = {
        f"{root}/deploy/SKILL.md": skill("deploy") for root in ("skills", ".github/skills", "web/.claude/skills")
    }
    files = {
        ".claude/skills/brew/references/Notes é.md": "# Notes\n",
        ".agents/skills/brew": Link("../../.claude/skills/brew"),
        "web/.claude/commands/tidy.md": "Tidy up.\n",
        "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
        "kit/commands/tidy.md": "---\ndescription: Tidy.\n---\n",
        **skills("pour", root="kit/skills"),
        **skills("brew", "pour", "Iced Tea"),
    }
    commit(configure(folder, OPTIONS), files | namesakes | {".gitignore": "/site/\n"}, tag="v1.0")
    return commit(folder, {".claude/skills/new/SKILL.md": skill("other", body="<!-- x -->\n")})


def shape(value, path=""):
    """Each key of some JSON, with the type of its value."""
    if isinstance(value, dict):
        return {one for key, item in value.items() for one in shape(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(shape(item, f"{path}[]") for item in value))
    return {path if value is None else f"{path}: {type(value).__name__}", path}


def surface(folder, diff):
    """Of a built project, and the output of DIFF."""
    site = folder / "site"
    published = json.loads((site / "skills/catalog.json").read_text())
    paths = (path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    return {
        "urls": sorted(
            path for path in paths if path.startswith(("skills/", ".well-known/")) and "/files/" not in path
        ),
        "pages": sorted(
            f"{skill['path']}: {skill['url']}" for one in published["snapshots"] for skill in one["skills"]
        ),
        "texts": sorted(
            f"{each['agent']}: {each['text']}" for one in published["snapshots"] for each in one["announcements"]
        ),
        "catalog": sorted(shape(published)),
        "diff": sorted(shape(json.loads(diff))),
    }
