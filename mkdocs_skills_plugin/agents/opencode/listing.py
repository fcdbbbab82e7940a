"""OpenCode."""

import posixpath
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ...parsing.data_files import Syntax, mapping, read_data, strings
from ...parsing.front_matter import Dialect, Reader, core_scalar
from ...skills.lookalikes import SKILL_FILE
from .. import xml_listing
from ..announcement import Announcement, Meter
from ..javascript import DATE, locale_key, trim
from ..options import AgentOptions
from ..place import Place
from ..verdicts import Verdict, announced, hidden, load_each, missing, require_front_matter, require_yaml, shadowed
from ..workspace import Workspace

CONFIGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
# js-yaml 3 keeps YAML 1.1's numbers: binary, octal, base 60 and underscores.
_NUMBER = re.compile(
    r"(?!.*_\Z)(?:[-+]?(?:0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(?::[0-5]?[0-9])*"
    r"|(?:0|[1-9][0-9_]*)(?:\.[0-9_]*)?(?:[eE][-+]?[0-9]+)?|[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|\.(?:inf|Inf|INF))"
    rf"|\.[0-9_]+(?:[eE][-+]?[0-9]+)?|\.(?:nan|NaN|NAN)|{DATE})"
)


def _scalar(text: str) -> object:
    if _NUMBER.fullmatch(text):
        return 0.0  # only its not being text matters
    return text if isinstance(value := core_scalar(text), float) else value


def _repair(block: str) -> str:
    def as_block(match: re.Match[str]) -> str:
        value = trim(match[2])
        return f"{match[1]}: |-\n  {value}" if ":" in value and value[0] not in "'\"" else match[0]

    return re.sub(r"(?m)^([A-Za-z_][A-Za-z0-9_]*)[ \t]*:([^\r\n]*)", as_block, block)


_STRICT = Reader(
    r"---(?!-)[ \t]*(?:(?:ya?ml|json)[ \t]*)?\r?\n(.*?)(?:(?<=\n)\n?---|\Z)",
    Dialect(_scalar, merges=True, unindented=True, tabs_are_blank=True, rejects_oddities=True),
)
_REPAIRING = replace(_STRICT, repairs=(_repair,))


class OpenCodeOptions(AgentOptions, frozen=True):
    cwd: str = "."


class Loaded(NamedTuple):
    place: Place
    name: str
    description: str | None


def listing(workspace: Workspace, options: OpenCodeOptions) -> Announcement:
    cwd = workspace.working_folder(options.cwd)
    folders = cwd.upward()
    config_files = [folder / name for folder in folders[::-1] for name in CONFIGS[:2]]
    config_files += [folder / name for folder in folders for name in CONFIGS[2:]]  # of these the farthest wins
    configs = {file: _read_config(file) for file in config_files}
    valid = [config for config in configs.values() if config]
    rules = _rules(valid) + _rules([mapping(mapping(config.get("agent")).get("build")) for config in valid])
    paths = next((paths for config in reversed(valid) if (paths := _paths(config)) is not None), [])
    shared = [folder / name for folder in folders for name in (".claude/skills", ".agents/skills")]
    own = [folder / name for folder in folders for name in (".opencode/skill", ".opencode/skills")]
    own += workspace.locate_all(*(posixpath.join(cwd.absolute, path) for path in strings(paths)))
    files = [
        file
        for root in shared + own
        for folder in root.below(lambda folder, root=root: root in shared or folder.name[0] != ".")  # type: ignore[misc]
        if (file := folder / SKILL_FILE).is_file()
    ]
    verdicts: list[Verdict] = []
    namesakes: dict[str, list[Loaded]] = {}
    for skill in load_each(dict.fromkeys(files), _load, verdicts):
        namesakes.setdefault(skill.name, []).append(skill)
    listed = []
    for name in sorted(namesakes, key=locale_key):
        *losers, (file, _, description) = namesakes[name]
        verdicts += (shadowed(one.place, name, file, uncertain=True) for one in losers if one.place.real != file.real)
        if description is None:
            verdicts.append(missing("description").verdict(file))
        elif _is_denied(name, rules):
            verdicts.append(hidden(file, name, "settings", "`permission.skill` in OpenCode's configuration denies it."))
        else:
            line = xml_listing.entry(name, description, xml_listing.escape(file.absolute, "&#39;"))
            listed.append(announced(file, name, line, uncertain=bool(losers)))
    text = xml_listing.block(verdict.line for verdict in listed)
    notes = ["Where two paths give one name, which of them is listed is a race."] * any(one.uncertain for one in listed)
    result = Announcement(text, listed + verdicts, Meter(len(text), None, "characters"), shared + own, notes)
    if broken := next((file for file, config in configs.items() if config is None), None):
        return result.switched_off(
            "invalid-settings", f"`{broken.path}` is not valid, so OpenCode does not start.", "Mend it.", True
        )
    if rules[-1:] == [("*", "deny")]:
        return result.switched_off("settings", "OpenCode's configuration turns the skill tool off.", "Allow it.")
    return result


def _read_config(file: Place) -> dict[str, Any] | None:
    """None if OpenCode refuses it."""
    config = read_data(file.mount.tree, file.path, Syntax.LENIENT_JSON) if file.is_file() else {}
    if config is None or not isinstance(_paths(config), list | None):
        return None
    return config if all(action in ("allow", "ask", "deny") for _, action in _rules([config])) else None


def _paths(config: dict[str, Any]) -> object:
    skills = config.get("skills")
    return skills.get("paths") if isinstance(skills, dict) else skills


def _rules(configs: list[dict[str, Any]]) -> list[tuple[str, object]]:
    """Name patterns with their actions, the weakest first."""
    permissions: dict[str, object] = {}
    tools: dict[str, object] = {}
    for config in configs:
        tools |= {tool: "allow" if is_on else "deny" for tool, is_on in mapping(config.get("tools")).items()}
        for tool, rule in _as_patterns(config.get("permission")).items():
            permissions[tool] = mapping(permissions.get(tool)) | rule if isinstance(rule, dict) else rule
    for_skills = (rule for tool, rule in (tools | permissions).items() if _matches("skill", tool))
    return [pair for rule in for_skills for pair in _as_patterns(rule).items()]


def _as_patterns(rule: object) -> dict[str, Any]:
    return {"*": rule} if isinstance(rule, str) else mapping(rule)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def _is_denied(name: str, rules: list[tuple[str, object]]) -> bool:
    return next((action for pattern, action in reversed(rules) if _matches(name, pattern)), None) == "deny"


def _load(file: Place) -> Loaded:
    data = file.read()
    may_repair = data.startswith((b"---\n", b"---\r\n")) and b"\n---" in data
    matter = (_REPAIRING if may_repair else _STRICT).read(file.text(), file.mount.tree.limits)
    require_front_matter(matter)
    require_yaml(matter)
    if not isinstance(matter.fields.get("name"), str):
        raise missing("name")
    if not isinstance(matter.fields.get("description", ""), str):
        raise missing("description")
    return Loaded(file, matter.fields["name"], matter.fields.get("description"))
