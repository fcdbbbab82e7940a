"""Highlights each distinct block of code once, side by side, and remembers it between builds."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pygments
from pygments.lexers import get_all_lexers

from ..progress import progress
from ..text import reveal
from .html import marked

_WORKER = Path(__file__).with_name("lexing.py")
_MOST_CHARACTERS = 100_000
_WORTH_A_WORKER = 200  # blocks
_EXTENSIONS = {"h": "c", "pl": "perl", "m": "objc", "mjs": "js", "cjs": "js", "yml": "yaml", "jsonc": "json", "txt": ""}


class Code(NamedTuple):
    language: str
    text: str


@cache
def _languages() -> dict[str, str]:
    """By alias or file extension."""
    lexers = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    by_extension = {pattern[2:]: aliases[0] for aliases, patterns in lexers for pattern in patterns}
    by_alias = {alias: aliases[0] for aliases, _ in lexers for alias in aliases}
    return by_extension | by_alias | _EXTENSIONS | {"text": "", "raw": ""}


class Highlighter:
    def __init__(self, blocks: Iterable[Code], cache_folder: Path) -> None:
        # The worker's own source is in the key, so no version reads what another wrote.
        version = hashlib.sha256(_WORKER.read_bytes() + pygments.__version__.encode()).digest()
        keys = {
            block: hashlib.sha256(version + f"{language}\n{block.text}".encode()).digest()
            for block in dict.fromkeys(blocks)
            if (language := _languages().get(block.language))
            and len(block.text) <= _MOST_CHARACTERS
            and reveal(block.text) == block.text
        }
        memory = _Memory(cache_folder / "highlighted.sqlite")
        known = memory.recall(keys.values())
        fresh = _highlight([block for block, key in keys.items() if key not in known])
        memory.keep({keys[block]: html for block, html in fresh.items()})
        self._html = {block: known[key] for block, key in keys.items() if key in known} | fresh

    def html(self, block: Code) -> str:
        inner = (self._html.get(block) or marked(block.text)).removesuffix("\n")
        return f'<div class="highlight"><pre><code class="nohighlight">{inner}</code></pre></div>'


def _highlight(blocks: list[Code]) -> dict[Code, str]:
    def work(share: list[Code]) -> list[str | None]:
        request = json.dumps([(_languages()[block.language], block.text) for block in share]).encode()
        # -P: nothing is imported from the working folder, which a pull request can write to.
        done = subprocess.run([sys.executable, "-P", _WORKER], input=request, stdout=subprocess.PIPE, check=True)
        return list(json.loads(done.stdout))

    workers = min(os.cpu_count() or 1, 8, -(-len(blocks) // _WORTH_A_WORKER))
    shares = [blocks[start::workers] for start in range(workers)]
    with ThreadPoolExecutor(workers or 1) as pool:
        results = progress(pool.map(work, shares), "Highlighting code", workers)
        return {
            block: html
            for share, done in zip(shares, results, strict=True)
            for block, html in zip(share, done, strict=True)
            if html
        }


class _Memory:
    """A cache that is damaged, busy or read-only costs time, and nothing else."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def recall(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        try:
            with closing(self._open()) as database:
                rows = (
                    (key, database.execute("SELECT html FROM code WHERE key = ?", [key]).fetchone()) for key in keys
                )
                return {key: zlib.decompress(row[0]).decode() for key, row in rows if row}  # zlib checks its sum
        except (OSError, sqlite3.OperationalError):
            return {}
        except (sqlite3.DatabaseError, zlib.error, TypeError):
            with suppress(OSError):
                self._path.unlink()
            return {}

    def keep(self, entries: dict[bytes, str]) -> None:
        rows = [(key, zlib.compress(html.encode(), 1)) for key, html in entries.items()]
        with suppress(OSError, sqlite3.Error), closing(self._open()) as database, database:
            database.executemany("INSERT OR REPLACE INTO code VALUES (?, ?)", rows)

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS code (key BLOB PRIMARY KEY, html BLOB)")
        return database
