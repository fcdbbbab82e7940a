"""The hooks, servers and subagents that come with a plugin."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..parsing.data_files import Syntax, mapping, read_data, string, strings
from ..tree import Tree, basename, tidy

Kind = Literal["hook", "MCP server", "language server", "monitor", "subagent"]
Declarations = Sequence[tuple[str, Mapping[str, Any]]]  # each manifest's path and values, and the entry's

# By a manifest's key: what it declares, and where a plugin has that without being told.
_KINDS: dict[str, tuple[Kind, str]] = {
    "hooks": ("hook", "hooks/hooks.json"),
    "mcpServers": ("MCP server", ".mcp.json"),
    "lspServers": ("language server", ".lsp.json"),
    "monitors": ("monitor", "monitors/monitors.json"),
    "agents": ("subagent", "agents"),
}


class Component(NamedTuple):
    kind: Kind
    name: str  # of a hook: its event, and what it matches
    command: str  # what it runs, or the address that it calls; empty for a subagent
    file: str  # that declares it, from the repository's root


def component_files(tree: Tree, folder: str, declarations: Declarations) -> list[str]:
    """Found by names and manifests alone, so a remote need not have sent them yet."""
    return [file for key in _KINDS for file in _files(tree, folder, declarations, key)]


def components(tree: Tree, folder: str | None, declarations: Declarations) -> list[Component]:
    found = []
    for key, (kind, _) in _KINDS.items():
        files = [] if folder is None else _files(tree, folder, declarations, key)
        if kind == "subagent":
            found += [Component(kind, basename(file).removesuffix(".md"), "", file) for file in files]
            continue
        tables = [(file, table) for file, values in declarations for table in _maps(values.get(key))]
        tables += [(file, read_data(tree, file, Syntax.LENIENT_JSON) or {}) for file in files]
        for file, table in tables:
            if declared := list(_declared(kind, mapping(table.get(key, table)))):
                found += [Component(kind, name, _command(values), file) for name, values in declared]
            elif file in files and not table:  # nothing that may run is passed over in silence
                found.append(Component(kind, basename(file), "", file))
    return list(dict.fromkeys(found))


def _files(tree: Tree, folder: str, declarations: Declarations, key: str) -> list[str]:
    written = [_KINDS[key][1], *(path for _, values in declarations for path in strings(values.get(key)))]
    files = []
    for place in dict.fromkeys(tidy(posixpath.join(folder, path)) for path in written):
        if tree.file(place):
            files.append(place)
        elif key == "agents":
            files += [path for path in tree.walk(place) if path.endswith(".md") and tree.file(path)]
    return files


def _maps(value: object) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _declared(kind: Kind, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if "command" in table and isinstance(table["command"], str):
        yield string(table.get("name")), table
    for name, value in table.items():
        for group in _maps(value):
            label = f"{name} {string(group.get('matcher'))}".strip()
            yield from ((label, one) for one in _maps(group.get("hooks", group) if kind == "hook" else group))


def _command(values: dict[str, Any]) -> str:
    words = [word for key in ("command", "args", "url", "prompt") for word in strings(values.get(key))]
    return " ".join(words) or json.dumps(values, ensure_ascii=False)
