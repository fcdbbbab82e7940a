"""`diff`, run on real repositories without the cost of a process."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

import pytest
from support import commit, git, skill

from mkdocs_skills_plugin.cli.main import commands


def in_process(*arguments, cwd):
    out, errors = io.StringIO(), io.StringIO()
    with chdir(cwd), redirect_stdout(out), redirect_stderr(errors), pytest.raises(SystemExit) as stop:
        commands(list(map(str, arguments)))
    return CompletedProcess(arguments, stop.value.code, out.getvalue(), errors.getvalue())


def diff(repo, *arguments):
    return in_process("diff", "main", *arguments, cwd=repo)


def review(repo, *arguments):
    return json.loads(diff(repo, "--format", "json", *arguments).stdout)


def changes(repo, *arguments):
    return {one["name"]: one for one in review(repo, *arguments)["changes"]}


def fired(repo, words, *arguments):
    return [breach["word"] for breach in review(repo, "--fail-on", words, *arguments)["gate"]]


def branch(repo, base, head):
    git(commit(repo, base), "checkout", "-q", "-b", "change")
    return commit(repo, head)


def hooks(command, **more):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}, **more}, indent=2)


def marketplace(**sources):
    entries = [{"name": name, "source": source} for name, source in sources.items()]
    return {
        ".claude-plugin/marketplace.json": json.dumps(
            {"name": "shop", "owner": {"name": "Shop"}, "plugins": entries}, indent=2
        )
    }


def plugin(name, folder):
    return {
        f"{folder}/.claude-plugin/plugin.json": json.dumps({"name": name}),
        f"{folder}/skills/{name}-steep/SKILL.md": skill(f"{name}-steep"),
    }
