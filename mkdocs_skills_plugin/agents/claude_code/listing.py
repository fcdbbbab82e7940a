"""Claude Code and the Claude Agent SDK."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

from ...rules import Finding, Rule
from ..announcement import Announcement, Meter
from ..shipped import Installing
from ..verdicts import Status, Verdict, announced, deferred, hidden, load_each, manual, shadowed
from ..workspace import Workspace
from .budget import BUILT_IN, BUNDLED, Widths, bundled_widths, fits, total
from .characters import width
from .discovery import Found, discover, nested
from .entry import Entry, load
from .options import ClaudeOptions
from .plugins import from_plugins
from .settings import ClaudeSettings, read_settings


def listing(workspace: Workspace, options: ClaudeOptions) -> Announcement:
    cwd = workspace.working_folder(options.cwd)
    personal = workspace.locate_all(options.personal)
    settings = read_settings(workspace, options)
    homes = {"user": personal, "project": [folder / ".claude" for folder in cwd.upward()]}
    read = [home for source in homes if source in options.setting_sources for home in homes[source]]
    installing = Installing()
    found = discover(read) + from_plugins(workspace, options, settings, installing)
    verdicts: list[Verdict] = []
    entries = _load(found, settings, verdicts)

    listed: dict[str, Entry] = {}
    for entry in entries:
        if verdict := _unlisted(entry, settings, options):
            verdicts.append(replace(verdict, findings=(*entry.findings, *verdict.findings)))
        elif (winner := listed.setdefault(entry.name, entry)) is not entry:
            verdicts.append(shadowed(entry.found.place, entry.name, winner.found.place))
    bundled = bundled_widths(settings, lambda name: name not in listed and _is_allowed(name, options))
    in_text, widths = _within_budget(list(listed.values()), _aliases(entries), bundled, settings)

    seen = {one.place.real for one in found}
    later = [one for one in nested(cwd) if one.place.real not in seen]
    if "project" in options.setting_sources:
        namesakes = Counter([*listed, *(one.name for one in later)])
        for entry in _load(later, settings, verdicts):
            name = f"{entry.found.subtree}:{entry.name}" if namesakes[entry.name] > 1 else entry.name
            arrival = deferred(entry.found.place, name, "subtree", entry.found.subtree + "/")
            verdicts.append(_unlisted(replace(entry, paths=[]), settings, options) or arrival)
        later = []
    for source in [source for source in homes if source not in options.setting_sources]:
        message, fix = f"`setting_sources` leaves out `{source}`.", f"Add `{source}` to it."
        unread = [
            one
            for one in discover(homes[source]) + (later if source == "project" else [])
            if one.place.real not in seen
        ]
        verdicts += (Verdict(one.place, Status.IGNORED, "source-off", message, fix) for one in unread)

    own = total([entry.full for entry in bundled])
    result = Announcement(
        "\n".join(verdict.line for verdict in in_text),
        in_text + verdicts,
        Meter(total([one.full for one in widths]), settings.budget, "characters"),
        [home / folder for home in [*personal, *homes["project"]] for folder in ("skills", "commands")],
        [
            *settings.notes,
            *_on_smaller_models(widths, len(in_text), settings),
            *_unmatched(entries, options),
            *([f"Claude Code's own skills take {own:,} characters of the budget."] if own else []),
        ],
        lists=_reported(entries, settings),
        costs={verdict.place: one.full + 1 for verdict, one in zip(in_text, widths, strict=False)},
    )
    result = installing.added_to(result)
    if options.tools is not None and "Skill" not in options.tools:
        return result.switched_off("tool-off", "Without the `Skill` tool there is no listing.", "Add it to `tools`.")
    if settings.denies_tool:
        warning = "The settings deny the `Skill` tool, so there is no listing."
        return result.switched_off("tool-off", warning, "Take it out of `permissions.deny`.")
    if "project" not in options.setting_sources:
        return replace(result, warning="No repository skill loads, because `setting_sources` leaves out `project`.")
    return result


def _load(found: list[Found], settings: ClaudeSettings, verdicts: list[Verdict]) -> list[Entry]:
    """One at a time, as a file that two plugins ship is two entries."""
    entries = []
    for one in found:
        entries += load_each([one.place], lambda _: load(one, settings.most_characters), verdicts)  # noqa: B023
    return entries


def _override(entry: Entry, settings: ClaudeSettings) -> str:
    return "on" if entry.found.plugin else settings.overrides.get(entry.name, "on")


def _typed(entry: Entry) -> str:
    return f"/{entry.name}" if entry.is_typeable else ""


def _is_allowed(name: str, options: ClaudeOptions) -> bool:
    return options.skills == "all" or any(f":{name}".endswith(f":{allowed}") for allowed in options.skills)


def _unmatched(entries: list[Entry], options: ClaudeOptions) -> list[str]:
    names = [f":{name}" for name in (*BUILT_IN, *(entry.name for entry in entries))]
    return [
        f"The allowlist's `{allowed}` matches no skill that loads at the start."
        for allowed in (() if options.skills == "all" else options.skills)
        if not any(name.endswith(f":{allowed}") for name in names)
    ]


def _unlisted(entry: Entry, settings: ClaudeSettings, options: ClaudeOptions) -> Verdict | None:
    place, name, override = entry.found.place, entry.name, _override(entry, settings)
    if override in ("off", "user-invocable-only"):
        typed = "" if override == "off" else _typed(entry)
        return hidden(place, name, "settings", f"`skillOverrides` in the settings has it as `{override}`.", typed)
    if entry.is_manual:
        return manual(place, name, _typed(entry))
    if not _is_allowed(name, options):
        verdict = hidden(place, name, "not-allowed", "The `skills` allowlist leaves it out.", _typed(entry))
        if entry.declared in options.skills:
            message = f"The allowlist has `{entry.declared}`, but Claude Code matches only the folder's name."
            finding = Finding(Rule.ALLOWLIST_NAME, message, f"Put `{name}` in the allowlist.")
            return replace(verdict, message=message, fix=finding.fix, findings=(finding,))
        return verdict
    if entry.paths:
        return deferred(place, name, "paths", ", ".join(entry.paths))
    if entry.found.plugin and not entry.is_described:
        message = "A plugin's skill or command is listed only if it has a description."
        return Verdict(
            place, Status.IGNORED, "no-description", message, "Add one.", name=name, typed=_typed(entry), mistake=True
        )
    return None


def _aliases(entries: list[Entry]) -> dict[Found, str]:
    taken = {*BUILT_IN, *(entry.name for entry in entries if not entry.paths)}
    aliases = {}
    for entry in entries:
        prefix = entry.found.plugin and entry.found.plugin + ":"
        alias = prefix + entry.declared.removeprefix(prefix)
        is_word = all(unicodedata.category(letter)[0] in "LNM" for letter in re.sub("[-_.:]", "", entry.declared))
        if (
            0 < len(entry.declared) <= 256
            and is_word
            and alias not in taken
            and not entry.name.endswith(f":{alias}")
            and not entry.paths
            and (entry.found.plugin or not entry.found.is_command)
        ):
            aliases[entry.found] = alias
            taken.add(alias)
    return aliases


def _within_budget(
    entries: list[Entry], aliases: dict[Found, str], bundled: list[Widths], settings: ClaudeSettings
) -> tuple[list[Verdict], list[Widths]]:
    """The verdicts, and each entry's widths, the bundled ones last."""
    forms = []
    for entry in entries:
        alias = aliases.get(entry.found)
        short = f"- {entry.name} ({alias})" if alias else f"- {entry.name}"
        is_name_only = _override(entry, settings) == "name-only"
        forms.append((f"- {entry.name}",) * 2 if is_name_only else (f"{short}: {entry.text}", short))
    widths = [Widths(width(full), width(short)) for full, short in forms] + bundled
    verdicts = []
    for entry, (full, short), is_kept in zip(entries, forms, fits(widths, settings.budget), strict=False):
        cut = f"its text is cut at {settings.most_characters:,} characters" if entry.is_cut else ""
        verdict = announced(entry.found.place, entry.name, full, cut, _typed(entry))
        if full == short:
            message = "Listed by name alone: `skillOverrides` has it as `name-only`."
            verdict = replace(verdict, reason="name-only", message=message, fix="", shortened=True)
        elif not is_kept:
            message = f"Only its name is listed: the budget of {settings.budget:,} characters ran out."
            fix = "Shorten descriptions, make some skills manual, or raise `skillListingBudgetFraction`."
            verdict = Verdict(
                verdict.place,
                Status.CAPPED,
                "over-budget",
                message,
                fix,
                name=entry.name,
                line=short,
                typed=verdict.typed,
            )
        verdicts.append(replace(verdict, findings=(*entry.findings, *_replaces(entry.name, settings))))
    return verdicts, widths


def _on_smaller_models(widths: list[Widths], own: int, settings: ClaudeSettings) -> list[str]:
    if (budget := settings.smaller_budget) is None:
        return []
    now, then = (fits(widths, one)[:own].count(False) for one in (settings.budget, budget))
    note = (
        f"This assumes the default model, Opus 5.6. On Haiku 4.5, Sonnet 4.6 or Opus 4.6 the budget is {budget:,}, and"
        f" {then:,} of these {own:,} would be listed by name alone. To see that, set `model` to `claude-sonnet-4-6`."
    )
    return [note] if then > now else []


def _replaces(name: str, settings: ClaudeSettings) -> list[Finding]:
    if name not in BUNDLED or not settings.bundled:
        return []
    message = f"It replaces Claude Code's own `{name}`."
    return [Finding(Rule.REPLACES_BUNDLED, message, "Rename it, unless that is meant.")]


def _reported(entries: list[Entry], settings: ClaudeSettings) -> dict[str, list[str]]:
    """The repository's part of two lists in the SDK's `init` message."""
    loaded = [
        entry for entry in entries if entry.is_typeable and not entry.paths and _override(entry, settings) != "off"
    ]
    skills = [entry for entry in loaded if entry.is_described and not entry.found.is_command]
    return {
        "init.skills": list(dict.fromkeys(entry.name for entry in skills)),
        "slash_commands": list(dict.fromkeys(entry.name for entry in loaded)),
    }
