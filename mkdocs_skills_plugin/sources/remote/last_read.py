"""The commits at which a source was last read in full, which is what `offline` builds from.

A clone's own refs cannot say: they move before the files are fetched, and other sites that share the cache move them.
"""

import hashlib
import json
from datetime import datetime
from pathlib import Path

import msgspec

from ...config import Source
from ..refs import Ref


class LastRead(msgspec.Struct, frozen=True):
    fetched_at: datetime
    refs: list[Ref]


def load(clone: Path, source: Source) -> LastRead | None:
    try:
        return msgspec.convert(json.loads(_file(clone, source).read_bytes()), LastRead)
    except (OSError, ValueError, msgspec.ValidationError):
        return None


def save(clone: Path, source: Source, read: LastRead) -> None:
    draft = clone / "last-read.lock"  # so that no reader sees half of it
    draft.write_text(json.dumps(msgspec.to_builtins(read)), encoding="ascii")
    draft.replace(_file(clone, source))


def _file(clone: Path, source: Source) -> Path:
    key = hashlib.sha256(ascii((source.refs, source.root)).encode()).hexdigest()[:20]
    return clone / f"last-read-{key}.json"
