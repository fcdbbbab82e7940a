"""Checks on a skill or a command."""

import re
from collections.abc import Iterator

from ...agents import AGENTS, Status
from ...gate import can_fail_gate
from ...limits import OverLimit
from ...parsing.fields import Field
from ...skills.skill import tools_in
from ...text import decode, series
from ..subjects.subject import ReviewSubject
from .flag import Comparison, Flag, line_of

_OFFERED = (Status.ANNOUNCED, Status.CAPPED, Status.DEFERRED)


def commands(comparison: Comparison) -> Iterator[Flag]:
    before, after = comparison.known, comparison.after
    if not (skill := after.skill):
        return
    had = [field.text for field in _readings(before, "hooks")]
    if hooks := [field.text for field in _readings(after, "hooks") if field.text and field.text not in had]:
        yield Flag("hooks", "New `hooks`, which run commands", skill.path, skill.document.line("hooks"), (hooks[0],))
    known = {command.text for command in before.skill.document.outline.commands} if before and before.skill else set()
    for command, line in skill.document.outline.commands:
        if command not in known:
            yield Flag("inline-command", "Runs a command when it loads", skill.path, line, (command,))
    for change in comparison.checked:
        for agent in AGENTS.values():
            key = agent.reach_in_skill.get(change.name)
            if key and key in (text := decode(after.files[change.name].read())):
                age = "New" if change.change == "added" else "Changed"
                message = f"{age} `{change.name}`, which names tool servers for {agent.title}"
                yield Flag("hooks", message, change.path, line_of(text, key))


def allowed_tools(comparison: Comparison) -> Iterator[Flag]:
    skill, approved = comparison.after.skill, _tools(comparison.known)
    wider = [tool for tool in _tools(comparison.after) if not any(covers(old, tool) for old in approved)]
    if skill and wider:
        line = skill.document.line("allowed-tools")
        yield Flag("allowed-tools", "May use more tools without asking", skill.path, line, tuple(wider))


def disallowed_tools(comparison: Comparison) -> Iterator[Flag]:
    skill, denied = comparison.after.skill, _denied(comparison.after)
    freed = [tool for tool in _denied(comparison.known) if not any(covers(one, tool) for one in denied)]
    if skill and freed:
        line = skill.document.line("disallowed-tools")
        yield Flag(
            "allowed-tools", "May use tools that `disallowed-tools` kept from it", skill.path, line, tuple(freed)
        )


def now_automatic(comparison: Comparison) -> Iterator[Flag]:
    offered = [
        move.who
        for move in comparison.moves
        if move.before and move.after and move.before.status == Status.HIDDEN and move.after.status in _OFFERED
    ]
    if offered:
        message = f"It was manual. Now {series([who.title for who in offered])} can call it unasked"
        gates = any(can_fail_gate(comparison.head.catalog, who) for who in offered)
        yield Flag("now-automatic", message, comparison.after.path, gates=gates)


def unowned(comparison: Comparison) -> Iterator[Flag]:
    before = comparison.before.skill if comparison.before else None
    skill, owners = comparison.after.skill, comparison.base.scan.owners
    if not skill:
        return
    fix = f"Add `{owners.line_for(skill.place)}` to {owners.file}"
    if before and before.owners and not skill.owners:
        yield Flag("unowned", f"The change removes its owner. {fix}", skill.path)
    elif comparison.is_edited and not owners.of(skill.path):
        fix = f"The change names one, but cannot vouch for itself. {fix} first" if skill.owners else fix
        yield Flag("unowned", f"No owner. {fix}", skill.path, gates=not before or bool(before.owners))


def covers(approved: str, tool: str) -> bool:
    """`Bash` and `Bash(git:*)` each cover `Bash(git status)`."""
    prefix = re.fullmatch(r"(.*?)[: ]\*\)", approved)
    return approved in (tool, tool.partition("(")[0]) or bool(prefix and re.match(re.escape(prefix[1]) + "[ :)]", tool))


def _tools(subject: ReviewSubject | None) -> list[str]:
    return list(dict.fromkeys(tool for field in _readings(subject, "allowed-tools") for tool in tools_in(field)))


def _denied(subject: ReviewSubject | None) -> list[str]:
    """A restriction counts only as an agent reads it."""
    return [tool for field in _agents_readings(subject, "disallowed-tools") for tool in tools_in(field)]


def _readings(subject: ReviewSubject | None, key: str) -> list[Field]:
    """A key as its page shows it, and as agents read it: a crafted fence can make them differ."""
    shown = subject.skill.document.fields.get(key) if subject and subject.skill else None
    return [*filter(None, [shown]), *_agents_readings(subject, key)]


def _agents_readings(subject: ReviewSubject | None, key: str) -> list[Field]:
    """A key as each agent that obeys it reads it."""
    if not subject or not subject.skill:
        return []
    file = next(file for file in subject.files.values() if file.path == subject.path)
    text = file.read().decode("utf-8-sig", "replace")
    readers = [agent.reach_reader for agent in AGENTS.values() if agent.reach_reader]
    try:
        values = [reader.read(text, file.tree.limits).fields.get(key) for reader in readers]
    except OverLimit:
        return []
    return [Field(value, 1) for value in values if value]
