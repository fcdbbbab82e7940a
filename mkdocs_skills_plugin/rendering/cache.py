"""Bytes kept between builds. A cache that is damaged, busy or read-only costs time, and nothing else."""

import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock

_TABLE = "CREATE TABLE files (name BLOB PRIMARY KEY, key BLOB, used INTEGER, value BLOB)"
_KEPT_DAYS = 30
_MOST_UNSAVED = 8_000_000  # bytes
_BUSY_SECONDS = 1
_OUT_OF_REACH = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
}


class Cache:
    """Each name holds one value, with the key of all that it was made from. So a page takes the room of one version."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "rendered.sqlite"
        self._database: sqlite3.Connection | None = None
        self._is_readable = self._is_writable = True
        self._today = int(time.time() // 86_400)
        self._unsaved: dict[bytes, tuple[bytes, bytes]] = {}
        self._unsaved_size = 0
        self._used: set[bytes] = set()
        self._lock = RLock()

    def has(self, name: bytes, key: bytes) -> bool:
        """A quick guess. Once it has proved wrong, the answer is always no."""
        return self._select("key", name, key) is not None

    def get(self, name: bytes, key: bytes) -> bytes | None:
        with suppress(zlib.error):  # its checksum shows damage
            if (value := zlib.decompress(self._select("value", name, key) or b"")).startswith(key):
                return value[len(key) :]
        if self.has(name, key):  # where one value is damaged, others will be
            self._is_readable = False
        return None

    def put(self, name: bytes, key: bytes, value: bytes) -> None:
        packed = zlib.compress(key + value, 1)
        with self._lock:
            self._unsaved[name] = key, packed
            self._unsaved_size += len(packed)
            if self._unsaved_size > _MOST_UNSAVED:
                self._save()

    def remember(self, name: bytes, key: bytes, make: Callable[[], bytes]) -> bytes:
        if (value := self.get(name, key)) is None:
            self.put(name, key, value := make())
        return value

    def close(self) -> None:
        with self._lock:
            self._save(is_last=True)
            self._disconnect()

    def _select(self, column: str, name: bytes, key: bytes) -> bytes | None:
        with self._lock:
            if name in self._unsaved:
                return self._unsaved[name][1] if self._unsaved[name][0] == key else None
            if not self._is_readable:
                return None
            self._is_readable = False  # unless this works: a busy cache is waited for only once
            with self._tolerating_failure():
                query = f"SELECT {column} FROM files WHERE name = ? AND key = ?"
                rows = self._connect().execute(query, [name, key]).fetchall()
                self._is_readable = True
                if rows and isinstance(value := rows[0][0], bytes):
                    self._used.add(name)
                    return value
            return None

    def _save(self, is_last: bool = False) -> None:
        rows = [(name, key, self._today, value) for name, (key, value) in self._unsaved.items()]
        used = [(self._today, name) for name in self._used]
        self._unsaved, self._unsaved_size, self._used = {}, 0, set()
        if self._is_writable and (rows or used):
            self._is_writable = False  # unless this works
            with self._tolerating_failure():
                with self._connect() as database:
                    database.executemany("UPDATE files SET used = ?1 WHERE name = ?2 AND used != ?1", used)
                    database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows)
                    if is_last:  # this reads the whole table
                        database.execute("DELETE FROM files WHERE used < ?", [self._today - _KEPT_DAYS])
                self._is_writable = True

    def _connect(self) -> sqlite3.Connection:
        if not self._database:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = database = sqlite3.connect(self._path, _BUSY_SECONDS, check_same_thread=False)
            database.execute("PRAGMA synchronous = OFF")
            schema = database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
            if not schema:
                database.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks
                database.execute(_TABLE.replace("TABLE", "TABLE IF NOT EXISTS"))
            elif schema != [(_TABLE,)]:  # another version's, or one with a view or trigger that a query would run
                raise sqlite3.DatabaseError
        return self._database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        """A damaged file is removed, so that it can be made anew."""
        try:
            yield
        except OSError:
            self._disconnect()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            self._disconnect()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _OUT_OF_REACH:
                with suppress(OSError):
                    self._path.unlink()
