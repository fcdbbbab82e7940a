"""A CI host reads each path as a file of its own checkout, but a catalog can span repositories and refs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..catalog import Catalog
from ..gate import GateResult


def for_checkout(results: Sequence[GateResult], catalog: Catalog, folder: Path) -> list[GateResult]:
    """In such a catalog, a result from anywhere but the files around `folder` gets its source's label before its path."""
    trees = {scan.label: scan.snapshot.top or scan.snapshot.commit for scan in catalog.scans}
    own = set(trees.values())
    if len(own) > 1:
        own = {tree for tree in own if isinstance(tree, Path) and folder.is_relative_to(tree)}
    placed = (result if trees[result.source] in own else _labelled(result) for result in results)
    return list({result.fingerprint: result for result in placed}.values())  # two refs can name one commit


def _labelled(result: GateResult) -> GateResult:
    fingerprint = hashlib.sha256(f"{result.source!a} {result.fingerprint}".encode()).hexdigest()[:32]
    return replace(result, path=f"{result.source}/{result.path}", fingerprint=fingerprint)
