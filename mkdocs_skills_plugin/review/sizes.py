"""How the announcements, and the skills themselves, grew or shrank."""

from ..agents import Announcement
from ..catalog import Catalog
from .git_diff import git_diff
from .model import Budget, Growth, TextChange


def announcement_changes(base: Catalog, head: Catalog) -> list[TextChange]:
    old, new = _announcements(base), _announcements(head)
    changed = {
        label: (old.get(label), new.get(label))
        for label in new | old
        if _facts(old.get(label)) != _facts(new.get(label))
    }
    texts = [({"text": _facts(before)[0]}, {"text": _facts(after)[0]}) for before, after in changed.values()]
    changes = []
    for (label, (before, after)), differences in zip(changed.items(), git_diff(texts), strict=True):
        (old_text, old_used), (new_text, new_used), either = _facts(before), _facts(after), after or before
        assert either
        budget = Budget(old_used, new_used, either.meter.limit, either.meter.unit)
        lines = [line for one in differences for line in one.lines if not line.startswith("\\")]
        changes.append(TextChange(Growth(label, len(old_text), len(new_text), budget=budget), lines))
    return changes


def _facts(announcement: Announcement | None) -> tuple[str, int]:
    return (announcement.text, announcement.meter.used) if announcement else ("", 0)


def _announcements(catalog: Catalog) -> dict[str, Announcement]:
    """By label: each agent's, each setup's, and each plugin's when it is installed alone."""
    found: dict[str, Announcement] = {}
    suffixes = {scan: f", {scan.snapshot.source}" if len(catalog.scans) > 1 else "" for scan in catalog.scans}
    for scan, suffix in suffixes.items():
        found |= {agent.title + suffix: one for agent, one in scan.announcements.items()}
    found |= {f"Setup {setup.name}": setup.announcement for setup in catalog.setups}
    for scan, suffix in suffixes.items():
        for shipped in scan.shipping.plugins:
            for agent, one in shipped.announcements.items():
                found[f"Plugin {shipped.plugin.id} in {agent.title}{suffix}"] = one
    return found


def size_changes(base: Catalog, head: Catalog) -> list[Growth]:
    old, new = _sizes(base), _sizes(head)
    return [
        Growth(label, old[label, unit], size, unit) for (label, unit), size in new.items() if old[label, unit] != size
    ]


def _sizes(catalog: Catalog) -> dict[tuple[str, str], int]:
    skills = [skill for scan in catalog.scans for skill in scan.skills.values()]
    return {
        ("Bodies", "characters"): sum(len(skill.document.body) for skill in skills),
        ("Bundled files", "bytes"): sum(file.size for skill in skills for file in skill.files),
    }
