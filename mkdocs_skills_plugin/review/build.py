"""Builds a catalog of the base and one of the head, and compares them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from ..catalog import Catalog, build_catalog, choose_agents, gating_agents
from ..config import Settings
from ..parsing.document import Documents
from ..sources import Snapshot
from .changes import SourceReview
from .model import Change, Kind, Review
from .moves import losers
from .setups import AllSources, reviewable_setups
from .side import Side
from .sizes import announcement_changes, size_changes
from .unreviewed import unreviewed_files


def build_review(
    pairs: Sequence[tuple[Snapshot, Snapshot]],
    settings: Settings,
    words: frozenset[str],
    sources: AllSources,
    options: Mapping[str, object] | None = None,
) -> Review:
    """`pairs` are the sources of one repository, each at the base and at the head."""
    olds, news = zip(*pairs, strict=True)
    own = [snapshot.source for snapshot in news]
    setups, held, skipped = reviewable_setups(settings, own, sources)
    agents, gating = choose_agents(settings.agents, olds + news), gating_agents(settings.agents, olds + news)
    settings = replace(settings, setups=setups, agents=tuple(agent.id for agent in agents))
    documents = Documents()

    def catalog_of(snapshots: Sequence[Snapshot]) -> Catalog:
        catalog = build_catalog([*snapshots, *held], settings, options, for_review=True, documents=documents)
        return dataclasses.replace(catalog, gating=gating)

    base, head = catalog_of(olds), catalog_of(news)
    more_losers = losers(head) - losers(base)
    changes: list[Change] = []
    unread: list[str] = []
    for old, new in zip(base.scans, head.scans, strict=True):
        source = SourceReview(
            base=Side(base, old), head=Side(head, new), settings=settings, words=words, more_losers=more_losers
        )
        changes += source.changes()
        unread += [notice for notice in new.notices if notice not in old.notices]
    changes.sort(key=lambda change: (get_args(Kind).index(change.kind), change.subject.path))
    return Review(
        base=olds[0].ref,
        base_commit=olds[0].commit or "",
        head_commit=news[0].commit,
        changes=changes,
        announcements=announcement_changes(base, head, own),
        sizes=size_changes(base, head, own),
        unreviewed=unreviewed_files(olds[0], news[0], (path for change in changes for path in change.paths)),
        unread=unread,
        skipped_setups=skipped,
        expects_owners="unowned" in words or bool(olds[0].repository.file(base.scans[0].owners.file)),
    )
