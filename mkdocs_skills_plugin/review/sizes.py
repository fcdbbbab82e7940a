"""How the announcements, and the skills themselves, grew or shrank."""

from collections.abc import Collection
from typing import NamedTuple

from ..agents import Announcement
from ..agents.announcement import Meter
from ..catalog import Catalog
from ..text import tokens
from .git_diffs import git_diff


class BudgetChange(NamedTuple):
    """What the whole listing would take, as `scan` gives it."""

    before: int
    after: int
    limit: int | None
    unit: str


class Growth(NamedTuple):
    label: str
    before: int
    after: int
    unit: str = "characters"
    budget: BudgetChange | None = None  # of an announcement

    def __str__(self) -> str:
        change = self.after - self.before
        estimate = f"; estimated tokens {tokens(change):+,}" if self.unit == "characters" else ""
        size = f"{self.before:,} → {self.after:,} {self.unit} ({change:+,}{estimate})"
        if not self.budget:
            return size
        before, after, limit, unit = self.budget
        if (before, after, unit) == (self.before, self.after, self.unit):
            return size + (f", of {limit:,}" if limit else "")
        return f"{before:,} → {after:,}{f' of {limit:,}' if limit else ''} {unit}. The text sent: {size}"


class TextChange(NamedTuple):
    growth: Growth
    diff: list[str]


class _Sent(NamedTuple):
    text: str = ""
    meter: Meter | None = None


def announcement_changes(base: Catalog, head: Catalog, sources: Collection[str]) -> list[TextChange]:
    old, new = _texts_sent(base, sources), _texts_sent(head, sources)
    both = {label: (old.get(label, _Sent()), new.get(label, _Sent())) for label in new | old}
    changed = {label: (before, after) for label, (before, after) in both.items() if before != after}
    diffs = git_diff([({"text": before.text}, {"text": after.text}) for before, after in changed.values()])
    changes = []
    for (label, (before, after)), differences in zip(changed.items(), diffs, strict=True):
        budget = BudgetChange(before.meter.used, *after.meter) if before.meter and after.meter else None
        lines = [line for one in differences for line in one.lines if not line.startswith("\\")]  # on a last line end
        changes.append(TextChange(Growth(label, len(before.text), len(after.text), budget=budget), lines))
    return changes


def _texts_sent(catalog: Catalog, sources: Collection[str]) -> dict[str, _Sent]:
    """By label: each agent's and each setup's, then what each plugin adds when it is installed."""
    announcements: dict[str, Announcement] = {}
    of_plugins = {}
    for scan in (scan for scan in catalog.scans if scan.snapshot.source in sources):
        suffix = f", {scan.snapshot.source}" if len(sources) > 1 else ""
        announcements |= {agent.title + suffix: one for agent, one in scan.announcements.items()}
        for shipped in scan.shipping.plugins:
            for agent, one in shipped.announcements.items():
                of_plugins[f"Plugin {shipped.plugin.id} in {agent.title}{suffix}"] = _Sent(one.text)
    announcements |= {f"Setup {setup.name}": setup.announcement for setup in catalog.setups}
    return {label: _Sent(one.text, one.meter) for label, one in announcements.items()} | of_plugins


def size_changes(base: Catalog, head: Catalog, sources: Collection[str]) -> list[Growth]:
    old, new = _sizes(base, sources), _sizes(head, sources)
    return [
        Growth(label, old[label, unit], size, unit) for (label, unit), size in new.items() if old[label, unit] != size
    ]


def _sizes(catalog: Catalog, sources: Collection[str]) -> dict[tuple[str, str], int]:
    skills = [skill for scan in catalog.scans if scan.snapshot.source in sources for skill in scan.skills.values()]
    return {
        ("Bodies", "characters"): sum(len(skill.document.body) for skill in skills),
        ("Bundled files", "bytes"): sum(file.size for skill in skills for file in skill.files),
    }
