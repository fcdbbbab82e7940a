"""What a changed skill can do, or hide, that it could not before."""

import re
from collections import Counter
from collections.abc import Iterator

from ..agents import AGENTS, Status
from ..limits import OverLimit
from ..parsing.fields import Field
from ..parsing.markdown import Hidden, external_links, invisible
from ..skills.owners import Owners
from ..skills.skill import Skill, tools_in
from ..text import code_span, series
from ..tree import ancestors, join
from .diffs import Version
from .model import FileChange, Flag, Move

_SCRIPT = re.compile(
    r"(^|/)(scripts|bin|hooks)/(?!.*\.(md|txt)$)|\.(sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|exe|jar)$",
    re.I,
)
_REACH = ("reach",)
_OFFERED = (Status.ANNOUNCED, Status.CAPPED, Status.DEFERRED)


def reach(before: Version | None, after: Version, files: list[FileChange], moves: list[Move]) -> Iterator[Flag]:
    document = after.skill.document
    yield from _scripts(after, files)
    had = [field.text for field in _readings(before, "hooks")]
    if hooks := [field.text for field in _readings(after, "hooks") if field.text and field.text not in had]:
        yield Flag(
            "hooks", f"New `hooks`, which run commands: {code_span(hooks[0])}", _REACH, line=document.line("hooks")
        )
    known = {command.text for command in before.skill.document.outline.commands} if before else set()
    for command, line in document.outline.commands:
        if command not in known:
            yield Flag(
                "inline-command", f"Runs a command when the skill loads: {code_span(command)}", _REACH, line=line
            )
    approved = _tools(before)
    if wider := [code_span(tool) for tool in _tools(after) if not any(_covers(old, tool) for old in approved)]:
        yield Flag(
            "allowed-tools",
            f"May use {series(wider, 12)} without asking.",
            _REACH,
            line=document.line("allowed-tools"),
        )
    if woken := [
        who.title for who, was, now in moves if was and now and was.status == Status.HIDDEN and now.status in _OFFERED
    ]:
        yield Flag("now-automatic", f"It was manual. Now {series(woken)} can call it unasked.", _REACH)
    links = symlinks(before) if before else {}
    for path, target in symlinks(after).items():
        if links.get(path) != target:
            yield Flag("symlink", f"The link {code_span(path)} now points to {code_span(target)}.", _REACH, path)
    if urls := sorted(_urls(after) - _urls(before)):
        yield Flag("new-url", f"Links to {series([code_span(url) for url in urls], 5)}.", _REACH)


def hidden_text(before: Skill | None, after: Skill, files: list[FileChange]) -> Iterator[Flag]:
    def flag(file: str, hidden: Hidden) -> Flag:
        message = (
            f"{hidden.kind}{f' in {code_span(file)}' if file else ''}, hidden when rendered: {code_span(hidden.text)}"
        )
        return Flag("hidden-text", message, ("hidden-text",), file and join(after.folder or "", file), hidden.line)

    known = Counter(
        hidden.text for one in (before.documents.values() if before else ()) for hidden in one.outline.hidden
    )
    for file, document in after.documents.items():
        for hidden in document.outline.hidden:
            known[hidden.text] -= 1
            if known[hidden.text] < 0:
                yield flag(file, hidden)
    for change in files:
        if change.is_bundled and change.name not in after.references:
            added = "\n".join(line for line in change.diff if line.startswith("+"))
            yield from (flag(change.name, hidden._replace(line=1)) for hidden in invisible(added))


def not_reviewed(skill: Skill) -> Iterator[Flag]:
    """What could not be checked may hold anything, so both words fire."""
    if not skill.is_whole or not all(document.is_read for document in skill.documents.values()):
        message = "Part of it could not be checked: it is too large, not UTF-8, or behind a broken link."
        yield Flag("not-reviewed", message, ("reach", "hidden-text"))


def unowned(before: Skill | None, after: Skill, base: Owners, is_edited: bool) -> Iterator[Flag]:
    fix = f"Add `{base.line_for(after.place)}` to {base.file}."
    if before and before.owners and not after.owners:
        yield Flag("unowned", f"The change removes its owner. {fix}", ("unowned",))
    elif is_edited and not base.of(after.path):
        fix = f"The change names one, but cannot vouch for itself. {fix[:-1]} first." if after.owners else fix
        yield Flag("unowned", f"No owner. {fix}", ("unowned",) if not before or before.owners else ())


def symlinks(version: Version) -> dict[str, str]:
    """The links on the way to a skill and inside it, with their targets as written."""
    tree, skill = version
    ways = [*skill.routes, *(join(skill.folder or "", file.name) for file in skill.files)]
    steps = {step for way in ways if tree.resolve(way) != way for step in ancestors(way)}
    return {tree.own_path(step): tree.link_target(tree.own_path(step)) for step in sorted(steps) if tree.is_link(step)}


def _readings(version: Version | None, key: str) -> list[Field]:
    """A key as its page shows it, and as each agent that obeys it reads it: a crafted fence can make them differ."""
    if not version:
        return []
    document = version.skill.document
    try:
        text = version.tree.read(version.skill.path).decode("utf-8-sig", "replace") if document.digest else ""
        readers = [agent.reach_reader for agent in AGENTS.values() if agent.reach_reader]
        theirs = [reader.read(text, version.tree.limits).fields.get(key) for reader in readers]
    except OverLimit:
        theirs = []
    return [*filter(None, [document.fields.get(key)]), *(Field(value, 1) for value in theirs if value)]


def _tools(version: Version | None) -> list[str]:
    return list(dict.fromkeys(tool for field in _readings(version, "allowed-tools") for tool in tools_in(field)))


def _covers(approved: str, tool: str) -> bool:
    """`Bash` and `Bash(git:*)` each cover `Bash(git status)`."""
    prefix = re.fullmatch(r"(.*?)[: ]\*\)", approved)
    return approved in (tool, tool.partition("(")[0]) or bool(prefix and re.match(re.escape(prefix[1]) + "[ :)]", tool))


def _scripts(after: Version, files: list[FileChange]) -> Iterator[Flag]:
    bundled = {file.name: file for file in after.skill.files}
    for change in files:
        if change.is_bundled and (file := bundled.get(change.name)):
            age, data = "New" if change.change == "added" else "Changed", after.tree.read(file.path)
            if file.is_executable:
                yield Flag("executable", f"{age} executable {code_span(file.name)}.", _REACH, file.path)
            elif _SCRIPT.search(file.name) or data.startswith(b"#!"):
                yield Flag("script", f"{age} script {code_span(file.name)}.", _REACH, file.path)
            for agent in AGENTS.values():
                if (key := agent.reach_in_skill.get(file.name)) and key.encode() in data:
                    message = f"{age} `{file.name}`, which names tool servers for {agent.title}."
                    yield Flag("hooks", message, _REACH, file.path)


def _urls(version: Version | None) -> set[str]:
    documents = version.skill.documents.values() if version else ()
    return {url for document in documents if document.is_read for url in external_links(document.text)}
