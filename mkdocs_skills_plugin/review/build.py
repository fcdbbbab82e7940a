"""Two catalogs become changes, flags and a gate result."""

from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from ..catalog import Catalog, build_catalog, choose_agents
from ..config import Settings
from ..gate import judge
from ..sources import Snapshot
from ..tree import ancestors, join
from .changes import Side, changes
from .diffs import line_diff
from .model import Change, Growth, Kind, Review, TextChange


def build_review(
    pairs: Sequence[tuple[Snapshot, Snapshot]],
    settings: Settings,
    words: frozenset[str],
    options: Mapping[str, object] | None = None,
) -> Review:
    """`pairs` are the sources of one repository, each at the base and at the head."""
    olds, news = zip(*pairs, strict=True)
    agents = choose_agents(settings.agents, olds + news)
    settings = replace(
        settings.with_only([snapshot.source for snapshot in news]), agents=tuple(agent.id for agent in agents)
    )
    base, head = (build_catalog(snapshots, settings, options, for_review=True) for snapshots in (olds, news))
    sides = [(Side(base, old), Side(head, new)) for old, new in zip(base.scans, head.scans, strict=True)]
    found = [one for old, new in sides for one in changes(old, new)]
    changed = sorted((change for change, _ in found), key=lambda change: get_args(Kind).index(change.kind))
    before, after = _texts(base), _texts(head)
    return Review(
        base=olds[0].ref,
        base_commit=olds[0].commit or "",
        head_commit=news[0].commit,
        changes=changed,
        announcements=[
            TextChange(Growth(label, len(before[label]), len(text)), line_diff(before[label], text))
            for label, text in after.items()
            if text != before[label]
        ],
        sizes=[
            Growth(label, old, new, unit)
            for ((label, unit), old), new in zip(_sizes(base).items(), _sizes(head).values(), strict=True)
            if old != new
        ],
        other_files=_other_files(olds[0], news[0], changed),
        notices=[notice for old, new in sides for notice in new.scan.notices if notice not in old.scan.notices],
        results=[
            result
            for one, concerns in found
            for result in judge(concerns, words, one.scan, one.skill.name, one.skill.path)
        ],
    )


def _texts(catalog: Catalog) -> dict[str, str]:
    return {
        agent.title + (f", {scan.snapshot.source}" if len(catalog.scans) > 1 else ""): announcement.text
        for scan in catalog.scans
        for agent, announcement in scan.announcements.items()
    } | {f"Setup {setup.name}": setup.announcement.text for setup in catalog.setups}


def _sizes(catalog: Catalog) -> dict[tuple[str, str], int]:
    skills = [skill for scan in catalog.scans for skill in scan.skills.values()]
    return {
        ("Bodies", "characters"): sum(len(skill.document.body) for skill in skills),
        ("Bundled files", "bytes"): sum(file.size for skill in skills for file in skill.files),
    }


def _other_files(base: Snapshot, head: Snapshot, changed: list[Change]) -> int:
    old, new = base.repository.nodes, head.repository.nodes
    places = {
        join(change.scan.snapshot.root, path)
        for change in changed
        for skill in filter(None, (change.before, change.after))
        for path in (
            skill.place,
            *(file.path for file in skill.files),
            *(route.rpartition("/")[0] for route in skill.routes if skill.folder),
        )
    } - {""}
    return sum(
        old.get(path) != new.get(path) and places.isdisjoint(ancestors(path)) for path in old.keys() | new.keys()
    )
