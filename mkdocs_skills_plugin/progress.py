"""Progress of slow work, shown only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int) -> Iterable[T]:
    if not total or not sys.stderr.isatty():
        return items
    from tqdm import tqdm  # slow to import, and most runs have no terminal

    shape = "{desc} {n_fmt}/{total_fmt} {bar:24} {elapsed}"
    return tqdm(items, label, total, leave=False, bar_format=shape)
