"""Checks on a plugin or a marketplace."""

import json
from collections.abc import Iterator
from itertools import groupby, islice

from ...skills.components import Component
from ...skills.manifest import Declaration
from ...skills.plugins import Plugin
from ...skills.skill import tools_in
from ...text import code_span, decode
from ..grants import flattened
from ..side import Side
from ..subjects.subject import ReviewSubject, SubjectFile
from .flag import MOST_OF_A_KIND, Comparison, Flag, line_of
from .skills import covers

_CODES = {"hook": "hooks", "monitor": "hooks", "subagent": "subagent"}  # any other kind is a server


def components(comparison: Comparison) -> Iterator[Flag]:
    tree = comparison.head.tree
    known = {one._replace(file="") for one in _components(comparison.known)}
    names = {(one.kind, one.name) for one in known}
    new = [one for one in _components(comparison.after) if one._replace(file="") not in known]
    for path, group in groupby(new, lambda one: one.file):
        file = SubjectFile(tree, tree.resolve(path) or path)
        text = decode(file.read())
        for one in islice(group, MOST_OF_A_KIND):
            line = line_of(text, *one.name.split()[:1], one.command.split('"')[0][:40]) if one.command else 1
            age = "Changed" if (one.kind, one.name) in names else "New"
            quote = ": ".join(filter(None, (one.name, one.command)))
            yield Flag(_CODES.get(one.kind, "server"), f"{age} {one.kind}", file.path, line, (quote,))


def _components(subject: ReviewSubject | None) -> list[Component]:
    return list(dict.fromkeys(one for plugin in (subject.plugins if subject else ()) for one in plugin.components))


def subagent_tools(comparison: Comparison) -> Iterator[Flag]:
    """A subagent that names no tools has them all."""
    before, after = comparison.known, comparison.after
    subagents = {one.file for one in _components(after) if one.kind == "subagent"}
    for change in comparison.checked:
        if not before or not change.previous_name or change.path not in subagents:
            continue
        old, new = before.document(change.previous_name), after.document(change.name)
        if old and new and (had := old.fields.get("tools")):
            tools = tools_in(new.fields["tools"]) if "tools" in new.fields else []
            wider = [tool for tool in tools if not any(covers(known, tool) for known in tools_in(had))]
            if wider or not tools:
                message = f"The subagent {code_span(change.name)} may use {'more tools' if tools else 'any tool'}"
                yield Flag("subagent", message, change.path, new.line("tools"), tuple(wider))


def sources(comparison: Comparison) -> Iterator[Flag]:
    """A new entry for a folder of this repository needs no flag: the plugin itself is reviewed."""
    subject = comparison.after
    if subject.kind != "marketplace":
        return
    old = _entries(comparison.base, subject.path)
    known, names = {(one.name, _source(one)) for one in old}, {one.name for one in old}
    for index, plugin in enumerate(_entries(comparison.head, subject.path)):
        assert plugin.marketplace
        if (plugin.name, _source(plugin)) not in known and (plugin.name in names or plugin.folder is None):
            message = "A plugin has a new source" if plugin.name in names else "A new plugin comes from elsewhere"
            line = plugin.marketplace.manifest.line_of("plugins", index, "source")
            yield Flag("plugin-source", message, subject.path, line, (f"{plugin.name}: {_source(plugin)}",))


def _entries(side: Side, path: str) -> list[Plugin]:
    return [one for one in side.scan.mount.plugins if one.marketplace and one.marketplace.manifest.path == path]


def _source(plugin: Plugin) -> str:
    if plugin.folder is not None:
        return plugin.folder or "."
    return json.dumps(plugin.entry.get("source"), ensure_ascii=False, sort_keys=True)


def dependencies(comparison: Comparison) -> Iterator[Flag]:
    known = _dependencies(comparison.known)
    for name, declaration in _dependencies(comparison.after).items():
        if name not in known:
            line = declaration.manifest.line_of(*declaration.keys, "dependencies")
            yield Flag("plugin-source", "Brings in another plugin", declaration.manifest.path, line, (name,))


def _dependencies(subject: ReviewSubject | None) -> dict[str, Declaration]:
    return {
        dependency.value: declaration
        for plugin in (subject.plugins if subject else ())
        for declaration in plugin.declarations
        for dependency in flattened(("dependencies",), declaration.get("dependencies"))
    }
