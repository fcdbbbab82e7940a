"""Renderings kept between builds. A cache that is damaged, busy or read-only costs time, and nothing else."""

import hashlib
import sqlite3
import sys
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


@cache
def _maker() -> bytes:
    """All that a rendering depends on besides its text, so that no version reads what another wrote."""
    sources = [
        *sorted(_PACKAGE.glob("rendering/*.py")),
        *sorted(_PACKAGE.glob("text/*.py")),
        _PACKAGE / "parsing/markdown.py",
    ]
    versions = [sys.version, *map(version, ("pygments", "pyromark", "regex"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + repr(versions).encode()).digest()


def key_for(job: bytes) -> bytes:
    return hashlib.sha256(_maker() + job).digest()


class RenderCache:
    """Values are compressed with zlib, whose checksum shows damage."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "rendered.sqlite"

    def recall(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        try:
            with closing(self._open()) as database:
                rows = (
                    (key, database.execute("SELECT value FROM files WHERE key = ?", [key]).fetchone()) for key in keys
                )
                return {key: row[0] for key, row in rows if row and zlib.decompress(row[0])}
        except (OSError, sqlite3.OperationalError):
            return {}
        except (sqlite3.DatabaseError, zlib.error, TypeError):
            with suppress(OSError):
                self._path.unlink()
            return {}

    def keep(self, entries: dict[bytes, bytes]) -> None:
        with suppress(OSError, sqlite3.Error), closing(self._open()) as database, database:
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", entries.items())

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS files (key BLOB PRIMARY KEY, value BLOB)")
        return database
