"""The code that makes pages, as part of every key: no version may take for its own what another made."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_LIBRARIES = ("cmarkgfm", "jinja2", "markupsafe", "pygments", "pyromark", "regex")


@cache
def code_digest() -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    return hashlib.sha256(sources + repr([sys.version_info[:2], *map(version, _LIBRARIES)]).encode()).digest()
