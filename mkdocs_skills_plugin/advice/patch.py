"""Changes as a patch that `git apply` takes."""

import re
from collections.abc import Iterable, Iterator
from difflib import diff_bytes, unified_diff

from ..sources import Snapshot
from ..tree import join
from .draft import DraftFile


def patch(snapshot: Snapshot, changes: Iterable[DraftFile]) -> bytes:
    """Its paths start at the top of the repository, as git's own do."""
    ordered = sorted(changes, key=lambda change: change.path)
    return b"".join(line for change in ordered for line in _file(snapshot, change))


def _file(snapshot: Snapshot, change: DraftFile) -> Iterator[bytes]:
    tree, old, new = snapshot.tree, join(snapshot.root, change.old or change.path), join(snapshot.root, change.path)
    before, after = _name(f"a/{old}"), _name(f"b/{new}")
    yield b"diff --git %b %b\n" % (before, after)
    if change.old is None:
        yield f"new file mode {change.mode}\n".encode()
    elif old != new:
        yield b"rename from %b\nrename to %b\n" % (_name(old), _name(new))
    data = tree.store.read(tree.nodes[change.old]) if change.old else b""
    for line in diff_bytes(
        unified_diff, _lines(data), _lines(change.data), before if change.old else b"/dev/null", after
    ):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _lines(data: bytes) -> list[bytes]:
    """To git, a bare carriage return ends no line."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _name(path: str) -> bytes:
    """In quotes and with octal escapes, if it holds anything but plain characters."""
    name = path.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda odd: b"\\%03o" % odd[0][0], name)
    return name if escaped == name and b" " not in name else b'"%b"' % escaped
