"""The line that each entry gets in the listing: its alias, and its description if the budget allows."""

import re
import unicodedata
from dataclasses import replace

from ...rules import Finding, Rule
from ..verdicts import Status, Verdict, announced
from .budget import BUILT_IN, BUNDLED, Widths, fits
from .characters import width
from .discovery import Found
from .entry import Entry
from .settings import ClaudeSettings


def override_of(entry: Entry, settings: ClaudeSettings) -> str:
    return "on" if entry.found.plugin else settings.overrides.get(entry.name, "on")


def aliases_of(entries: list[Entry]) -> dict[Found, str]:
    taken = {*BUILT_IN, *(entry.name for entry in entries if not entry.paths)}
    aliases = {}
    for entry in entries:
        prefix = entry.found.plugin and entry.name.rpartition(":")[0] + ":"  # with a command's folders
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


def within_budget(
    entries: list[Entry], aliases: dict[Found, str], bundled: list[Widths], settings: ClaudeSettings
) -> tuple[list[Verdict], list[Widths]]:
    """The verdicts, and each entry's widths, the bundled ones last."""
    forms = []
    for entry in entries:
        alias = aliases.get(entry.found)
        short = f"- {entry.name} ({alias})" if alias else f"- {entry.name}"
        is_name_only = override_of(entry, settings) == "name-only"
        forms.append((f"- {entry.name}",) * 2 if is_name_only else (f"{short}: {entry.text}", short))
    widths = [Widths(width(full), width(short)) for full, short in forms] + bundled
    verdicts = []
    for entry, (full, short), is_kept in zip(entries, forms, fits(widths, settings.budget), strict=False):
        cut = f"its text is cut at {settings.most_characters:,} characters" if entry.is_cut else ""
        verdict = announced(entry.found.place, entry.name, full, cut, entry.typed)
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


def on_smaller_models(widths: list[Widths], own: int, settings: ClaudeSettings) -> list[str]:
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
