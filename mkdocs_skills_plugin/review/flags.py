"""What a changed skill can do, or hide, that it could not before."""

import re
from collections import Counter
from collections.abc import Iterator

from ..agents import Status
from ..skills.document import Document
from ..skills.markdown import Hidden, external_links
from ..skills.skill import Skill
from ..text import one_line, series
from ..tree import ancestors, join
from .diffs import Version
from .model import FileChange, Flag, Move

_SCRIPT = re.compile(
    r"(^|/)(scripts|bin|hooks)/(?!.*\.(md|txt)$)|\.(sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|exe|jar)$",
    re.I,
)


def reach(
    before: Version | None, after: Version, files: list[FileChange], moves: list[Move], is_edited: bool
) -> Iterator[Flag]:
    old, new = before.skill.document if before else Document(), after.skill.document
    yield from _scripts(after, files)
    if new.value("hooks") and new.value("hooks") != old.value("hooks"):
        message = f"{'Changed' if old.value('hooks') else 'New'} `hooks`, which run commands: `{one_line(new.value('hooks'), 200)}`"
        yield Flag("hooks", message, "reach", line=new.line("hooks"))
    known = {command.text for command in old.outline.commands}
    for command in new.outline.commands:
        if command.text not in known:
            message = f"Runs a command when the skill loads: `{one_line(command.text, 200)}`"
            yield Flag("inline-command", message, "reach", line=command.line)
    had = set(before.skill.tools if before else ())
    if wider := [f"`{tool}`" for tool in after.skill.tools if not {tool, tool.partition("(")[0]} & had]:
        yield Flag(
            "allowed-tools", f"May use {series(wider, 12)} without asking.", "reach", line=new.line("allowed-tools")
        )
    if woken := [
        move.listener.title
        for move in moves
        if move.before
        and move.after
        and move.before.status == Status.HIDDEN
        and move.after.status in (Status.ANNOUNCED, Status.CAPPED, Status.DEFERRED)
    ]:
        yield Flag("now-automatic", f"It was manual. Now {series(woken)} can call it unasked.", "reach")
    links = symlinks(before) if before else {}
    for path, target in symlinks(after).items():
        if links.get(path) != target:
            yield Flag("symlink", f"The link `{path}` now points to `{target}`.", "reach", path)
    if urls := [
        f"`{one_line(url, 120)}`" for url in sorted(_urls(after.skill) - (_urls(before.skill) if before else set()))
    ]:
        yield Flag("new-url", f"Links to {series(urls, 5)}.", "reach")
    if is_edited and not _is_read(after.skill):
        yield Flag(
            "not-reviewed", "Part of it could not be checked: it is too large, or not UTF-8. Read it yourself.", "reach"
        )


def hidden_text(before: Skill | None, after: Skill) -> Iterator[Flag]:
    known = Counter(hidden.text for _, hidden in _hidden(before)) if before else Counter[str]()
    for file, hidden in _hidden(after):
        known[hidden.text] -= 1
        if known[hidden.text] < 0:
            message = (
                f"{hidden.kind}{f' in `{file}`' if file else ''}, hidden when rendered: `{one_line(hidden.text, 200)}`"
            )
            yield Flag("hidden-text", message, "hidden-text", file and join(after.folder or "", file), hidden.line)


def symlinks(version: Version) -> dict[str, str]:
    """The links on the way to a skill and inside it, with their targets as written."""
    tree, skill = version
    ways = [*skill.routes, *(join(skill.folder or "", file.name) for file in skill.files)]
    steps = {step for way in ways if tree.resolve(way) != way for step in ancestors(way)}
    return {tree.own_path(step): tree.link_target(tree.own_path(step)) for step in sorted(steps) if tree.is_link(step)}


def _scripts(after: Version, files: list[FileChange]) -> Iterator[Flag]:
    bundled = {file.name: file for file in after.skill.files}
    for change in files:
        if change.is_bundled and (file := bundled.get(change.name)):
            age = "New" if change.change == "added" else "Changed"
            if file.is_executable:
                yield Flag("executable", f"{age} executable `{file.name}`.", "reach", file.path)
            elif _SCRIPT.search(file.name) or after.tree.read(file.path).startswith(b"#!"):
                yield Flag("script", f"{age} script `{file.name}`.", "reach", file.path)


def _is_read(skill: Skill) -> bool:
    markdown = [skill.references.get(file.name) for file in skill.files if file.name.lower().endswith(".md")]
    return skill.is_whole and all(document and document.is_read for document in (skill.document, *markdown))


def _urls(skill: Skill) -> set[str]:
    documents = (skill.document, *skill.references.values())
    return {url for document in documents if document.is_read for url in external_links(document.body)}


def _hidden(skill: Skill) -> Iterator[tuple[str, Hidden]]:
    for file, document in {"": skill.document, **skill.references}.items():
        yield from ((file, hidden) for hidden in document.outline.hidden)
