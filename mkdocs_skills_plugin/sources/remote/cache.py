"""The folder of clones, one for each URL: their locks, their repair, and their removal."""

import errno
import hashlib
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TypeVar

from filelock import FileLock, Timeout

from ...errors import SkillsError
from ...limits import Limits
from ..git import GitError

T = TypeVar("T")
GO_ONLINE = "Build once without `offline`."
_UNUSED_DAYS = 90


@dataclass(frozen=True)
class CloneCache:
    folder: Path
    limits: Limits
    offline: bool
    refresh: bool  # false: a clone that is there is recent enough
    stop: Event = field(default_factory=Event)  # set to end every fetch and wait

    def read(self, url: str, reader: Callable[[Path, bool], T]) -> T:
        """`reader` is given the folder of the URL's clone, and whether to bring it up to date."""
        clone = self.folder / "remotes" / (hashlib.sha256(os.fsencode(url)).hexdigest()[:20] + ".git")
        with suppress(OSError):
            os.utime(clone)  # when it was last used
        if self.offline:  # takes no lock, as the cache may be read-only
            try:
                return reader(clone, False)
            except GitError:
                raise SkillsError(f"the cache of {url} is damaged. {GO_ONLINE}") from None
        try:
            with self._holding(clone):
                return self._read_or_replace(clone, reader)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise SkillsError(
                    f"the disk that holds {self.folder} is full. Make room, or set `cache_dir`."
                ) from None
            raise SkillsError(
                f"the cache at {self.folder} cannot be written: {error.strerror}. Set `cache_dir`."
            ) from None

    def prune(self) -> None:
        """Remove the clones that no build has used for a long time."""
        oldest = time.time() - _UNUSED_DAYS * 24 * 3600
        for clone in self.folder.glob("remotes/" + "[0-9a-f]" * 20 + ".*"):
            with suppress(OSError):  # one that is in use, or is not ours to remove, stays
                if clone.suffix in (".git", ".new") and clone.lstat().st_mtime < oldest:
                    with FileLock(clone.with_suffix(".lock"), timeout=0):
                        _remove(clone)

    def _read_or_replace(self, clone: Path, reader: Callable[[Path, bool], T]) -> T:
        """A new clone takes its place only once it has worked, so a failure leaves what was there."""
        if clone.exists():
            with suppress(GitError):  # it may be damaged
                return reader(clone, self.refresh)
        fresh = clone.with_suffix(".new")
        reader(fresh, True)
        _remove(clone)
        fresh.rename(clone)
        return reader(clone, False)

    @contextmanager
    def _holding(self, clone: Path) -> Iterator[None]:
        clone.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds private repositories
        lock, deadline = FileLock(clone.with_suffix(".lock")), time.monotonic() + 3 * self.limits.fetch_seconds
        while not lock.is_locked:
            if self.stop.is_set() or time.monotonic() > deadline:
                raise SkillsError(f"another build is holding {clone}. Wait for it, or use another `cache_dir`.")
            with suppress(Timeout):
                lock.acquire(timeout=0.1)
        try:
            _remove_leftovers(clone)
            yield
        finally:
            with suppress(OSError):
                _remove_leftovers(clone)
            lock.release()


def _remove_leftovers(clone: Path) -> None:
    """Of a fetch that failed or was killed. No other runs while we hold the lock."""
    patterns = ("*.lock", "refs/**/*.lock", "objects/*/tmp_*", "objects/pack/*.keep")
    for path in [clone.with_suffix(".new"), *(path for pattern in patterns for path in clone.glob(pattern))]:
        _remove(path)


def _remove(path: Path) -> None:
    """Git makes its packs read-only, and Windows does not delete a read-only file."""
    is_folder = path.is_dir() and not path.is_symlink()
    for file in path.rglob("*") if is_folder else [path]:
        if file.is_file() and not file.is_symlink():
            with suppress(OSError):
                file.chmod(stat.S_IREAD | stat.S_IWRITE)
    if is_folder:
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
