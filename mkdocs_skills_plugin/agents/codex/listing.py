"""OpenAI Codex CLI."""

import math
import tomllib
from itertools import islice
from typing import Any

import msgspec

from ...limits import OverLimit, Positive
from ...parsing.data_files import mapping
from ...skills.lookalikes import SKILL_FILE
from ..agent import LargerBudget
from ..announcement import Announcement, Meter
from ..options import AgentOptions
from ..place import Place
from ..verdicts import Status, Verdict, announced, hidden, load_each
from ..workspace import Workspace
from .budget import Line, share, table_cost
from .entry import POLICY_FILE, Entry, load, policy

CONFIG = ".codex/config.toml"
KEYS = {
    "skills.include_instructions": bool,
    "skills.max_context_tokens": Positive,
    "model": str,
    "model_context_window": int,
    "features.omit_skill_descriptions": bool,
}
MOST_DEPTH, MOST_FOLDERS, MOST_TOKENS = 6, 2000, 10_000


class CodexOptions(AgentOptions, frozen=True):
    cwd: str = "."
    descriptions: bool | None = None  # none: what the repository's settings give, else false
    budget: Positive | None = None


def listing(workspace: Workspace, options: CodexOptions) -> Announcement:
    folders = workspace.working_folder(options.cwd).upward()
    roots = [folder / ".codex/skills" for folder in folders] + [folder / ".agents/skills" for folder in folders[::-1]]
    config, broken = _config(folders)
    verdicts: list[Verdict] = []
    root_of: dict[Place, Place] = {}
    files: dict[Place, Place] = {}
    for root in roots:
        for file in _walk(root, verdicts):
            if files.setdefault(file if file.is_link() else file.real, file) is file:
                root_of[file] = root
    visible = []
    for entry in load_each(root_of, load, verdicts):
        is_implicit, is_for_codex = policy(entry.place)
        if is_implicit and is_for_codex:
            visible.append(entry)
        else:
            message = f"`{POLICY_FILE}` {'turns off implicit invocation' if is_for_codex else 'names other products'}."
            verdicts.append(
                hidden(entry.place, entry.name, "policy", message, f"${entry.name}" if is_for_codex else "")
            )
    visible.sort(key=lambda entry: (entry.name, entry.place.real.path.split("/")))

    used = {root_of[entry.place] for entry in visible}
    aliases = {root: f"r{number}" for number, root in enumerate(root for root in roots if root in used)}
    table = [f"- `{alias}` = `{root.real.absolute}`" for root, alias in aliases.items()]
    describes = (
        config.get("features.omit_skill_descriptions") is False
        if options.descriptions is None
        else options.descriptions
    )
    rows = [
        Line(name, description if describes else "", f"{aliases[root_of[file]]}/{file.relative_to(root_of[file])}")
        for file, name, description, _ in visible
    ]
    budget, overhead = options.budget or _budget(config), table_cost(table, describes)
    listed = [_verdict(*one, budget) for one in zip(visible, rows, share(rows, budget - overhead), strict=True)]
    lines = [verdict.line for verdict in listed if verdict.line]
    note = "This version sends no descriptions unless `omit_skill_descriptions = false` is set under `[features]`."
    result = Announcement(
        "\n".join(["### Skill roots", *table, "### Available skills", *lines]) if lines else "",
        listed + verdicts,
        Meter(overhead + sum(row.cost(len(row.description)) for row in rows), budget, "tokens"),
        roots,
        [] if describes else [note],
        costs={entry.place: row.cost(len(row.description)) for entry, row in zip(visible, rows, strict=True)},
    )
    if broken:
        return result.switched_off(
            "invalid-settings",
            f"`{broken}` is not valid TOML, or has a value of the wrong type, so Codex does not start.",
            "Mend it.",
            True,
        )
    if config.get("skills.include_instructions") is False:
        return result.switched_off(
            "settings", f"`{CONFIG}` turns the listing off.", "Remove `include_instructions = false`."
        )
    return result


def _walk(root: Place, verdicts: list[Verdict]) -> list[Place]:
    folders = root.below(lambda folder: folder.name[0] != "." and folder.relative_to(root).count("/") < MOST_DEPTH)
    files = [file for folder in islice(folders, MOST_FOLDERS) if (file := folder / SKILL_FILE).is_file()]
    message, fix = f"Codex stops after {MOST_FOLDERS:,} folders under `{root.path}`.", "Remove some folders."
    verdicts += (
        Verdict(file, Status.CAPPED, "over-cap", message, fix)
        for folder in folders
        if (file := folder / SKILL_FILE).is_file()
    )
    return files


def _config(folders: list[Place]) -> tuple[dict[str, Any], str]:
    """The keys that matter, the nearest file winning, and the path of a file that Codex refuses."""
    config: dict[str, Any] = {}
    for file in (folder / CONFIG for folder in folders):
        try:
            values = tomllib.loads(file.text()) if file.is_file() else {}
            for dotted, kind in KEYS.items():
                table, _, key = dotted.rpartition(".")
                if (value := (mapping(values.get(table)) if table else values).get(key)) is not None:
                    config.setdefault(dotted, msgspec.convert(value, kind))
        except (ValueError, RecursionError, OverLimit, msgspec.ValidationError):
            return config, file.path
    return config, ""


def _budget(config: dict[str, Any]) -> int:
    tokens, window = config.get("skills.max_context_tokens"), config.get("model_context_window")
    if isinstance(tokens, int):
        return min(tokens, MOST_TOKENS)
    if isinstance(window, int):
        return max(min(window, 872_000) // 50, 1)
    return 10_000 if config.get("model") == "gpt-6.2-sol" else 5440


def larger_budget(announcement: Announcement, size: int) -> LargerBudget | None:
    tokens = math.ceil(size / 100) * 100
    setting = f"Set `max_context_tokens = {tokens}` under `[skills]` in `{CONFIG}`."
    return LargerBudget(setting, {"budget": tokens}) if tokens <= MOST_TOKENS else None


def _verdict(entry: Entry, row: Line, kept: int | None, budget: int) -> Verdict:
    typed, line = f"${entry.name}", "" if kept is None else row.line(kept)
    if kept is None or (row.description and not kept):
        message = f"{'Only its name is listed' if line else 'Left out'}: the budget of {budget:,} tokens ran out."
        fix = "Remove some skills, or raise `skills.max_context_tokens`."
        return Verdict(entry.place, Status.CAPPED, "over-budget", message, fix, name=entry.name, line=line, typed=typed)
    cut = "the description is cut at 1,024 characters" if entry.is_cut and row.description else ""
    if kept < len(row.description):
        cut = f"the budget cuts the description to {kept:,} characters"
    return announced(entry.place, entry.name, line, cut, typed)
