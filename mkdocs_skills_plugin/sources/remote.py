"""The cache of a remote: one bare clone a URL, with only the blobs that were asked for."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import TypeVar

from filelock import FileLock, Timeout

from ..config import Source
from ..errors import SkillsError
from ..limits import Limits
from ..tree import Node
from .git import Git, GitError, GitTimeout
from .urls import Address

T = TypeVar("T")
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$SKILLS_GIT_USER" "$SKILLS_GIT_PASSWORD"; }; f"""
_REFUSED = re.compile(r"Authentication failed|could not read (Username|Password)|error: 40[13]|Permission denied \(")
_GO_ONLINE = "Build once without `offline`."


@dataclass(frozen=True)
class Cache:
    folder: Path
    limits: Limits
    offline: bool
    refresh: bool  # false: a clone that is there is recent enough
    stop: Event = field(default_factory=Event)  # set to end every fetch and wait

    def read(self, source: Source, address: Address, reader: Callable[["Remote"], T]) -> T:
        """Bring a clone up to date and read it. A damaged one is replaced, but only by one that works."""
        clone = self.folder / "remotes" / (hashlib.sha256(os.fsencode(address.url)).hexdigest()[:20] + ".git")

        def attempt(folder: Path, refresh: bool) -> T:
            remote = Remote(folder, source, address, self)
            if self.offline and not remote.fetched_at:
                raise SkillsError(f"{address.url} is not in the cache. {_GO_ONLINE}")
            try:
                if not self.offline and (refresh or not remote.fetched_at):
                    remote.refresh()
                return reader(remote)
            finally:
                remote.close()

        try:
            with self._holding(clone):
                existed = clone.exists()
                try:
                    return attempt(clone, self.refresh)
                except GitError:
                    if self.offline:
                        raise SkillsError(f"the cache of {address.url} is damaged. {_GO_ONLINE}") from None
                    if not existed:
                        raise
                fresh = clone.with_suffix(".new")
                shutil.rmtree(fresh, ignore_errors=True)
                attempt(fresh, refresh=True)
                shutil.rmtree(clone) if clone.is_dir() else clone.unlink()
                fresh.rename(clone)
                return attempt(clone, refresh=False)
        except OSError as error:
            raise SkillsError(
                f"the cache at {self.folder} cannot be written: {error.strerror}. Set `cache_dir`."
            ) from None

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
            yield
        finally:
            lock.release()


class Remote(Git):
    """The clone's own configuration names no remote, so git never fetches behind our back, a blob at a time."""

    def __init__(self, folder: Path, source: Source, address: Address, cache: Cache) -> None:
        super().__init__(folder.parent, cache.stop, GIT_DIR=str(folder))
        self.folder, self._source, self._address, self._cache = folder, source, address, cache
        self._user = address.user

    @property
    def fetched_at(self) -> datetime | None:
        """Kept as text, because restoring a cache in CI can reset the times of its files."""
        try:
            return datetime.fromisoformat((self.folder / "fetched").read_text())
        except (OSError, ValueError):
            return None

    def refresh(self) -> None:
        try:  # without the clone, so that a failure is surely the remote's
            head = self._online("ls-remote", "--symref", "origin", "HEAD", GIT_DIR=os.devnull)
        except GitError as error:
            raise SkillsError(str(error)) from None
        for stale in [*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")]:
            stale.unlink()  # left by a fetch that was killed: no other runs, as we hold the cache's lock
        hashes = "sha256" if re.search(r"^\w{64}\t", head, re.M) else "sha1"
        self.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
        default = re.match(r"ref: (refs/heads/\S+)\tHEAD\n", head)
        self.run("symbolic-ref", "HEAD", default[1] if default else "refs/none")
        # As globs, refs such as refs/pull/7/head do not fail the fetch where they are missing.
        others = [ref for ref in self._source.refs if re.fullmatch(r"refs/(?!heads/|tags/)\w+([./-]\w+)+", ref)]
        self._fetch([f"+{start}*:{start}*" for start in ("refs/heads/", "refs/tags/", *others)], "--prune")
        for ref in self._source.refs:
            if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", ref) and not self.commit(ref):  # it may be on no branch
                try:
                    self._fetch([ref])
                except GitError as error:
                    if not re.search("not our ref|unadvertised", str(error)):  # those become a missing ref
                        raise
        (self.folder / "fetched").write_text(datetime.now(UTC).isoformat())

    def preload(self, nodes: Iterable[Node]) -> None:
        """One fetch for all that are missing."""
        ids = "".join(f"{id_}\n" for id_ in sorted({node.id for node in nodes}))
        rows = self.run("cat-file", "--batch-check", stdin=ids, strict=True).splitlines() if ids else []
        if missing := [row.split()[0] for row in rows if row.endswith(" missing")]:
            if self._cache.offline:
                raise SkillsError(f"the cache lacks files that this build needs. {_GO_ONLINE}")
            self._fetch(missing, negotiate=False)

    def size(self, node: Node) -> int:
        try:
            return super().size(node)
        except GitError:  # a file that only an unusual setup reads
            self.preload([node])
            return super().size(node)

    def how_to_fetch(self) -> str:
        return f"The cache may be out of date. {_GO_ONLINE}" if self._cache.offline else ""

    def _fetch(self, wanted: list[str], *flags: str, negotiate: bool = True) -> None:
        self._online(
            *(() if negotiate else ("-c", "fetch.negotiationAlgorithm=noop")),
            *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--update-shallow"),
            *("--filter=blob:none", *flags, "--stdin", "origin"),
            stdin="\n".join(wanted) + "\n",
        )

    def _online(self, *arguments: str, stdin: str = "", **environment: str) -> str:
        url, seconds = self._address.url, self._cache.limits.fetch_seconds
        config = [
            ("remote.origin.url", url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialclonefilter", "blob:none"),
            ("protocol.version", "2"),  # older ones refuse to send a blob by its id
            ("http.lowSpeedLimit", "1"),  # so that git gives up even if this process is killed first
            ("http.lowSpeedTime", str(seconds + 10)),
        ]
        if url.startswith("file:"):  # a repository on disk does not offer filters unless told to
            config.append(("remote.origin.uploadpack", "git -c uploadpack.allowFilter=true upload-pack"))
        password = self._token() or self._address.password
        if secret := password or self._user:
            # Git asks a helper only for the host it is named for, so a redirect cannot take the token elsewhere.
            # The empty value drops the user's own helpers, which would store the token.
            helper = f"credential.{'/'.join(url.split('/')[:3])}.helper"
            config += [(helper, ""), (helper, _HELPER)]
        login = {"SKILLS_GIT_USER": self._user or "x-access-token", "SKILLS_GIT_PASSWORD": password}
        try:
            return self.run(*arguments, stdin=stdin, config=config, environment=environment | login, seconds=seconds)
        except GitTimeout:
            raise SkillsError(
                f"{url} was not fetched in {seconds} seconds. Try again, raise `limits.fetch_seconds`, or use `offline`."
            ) from None
        except GitError as error:
            if not (self._user and not password and _REFUSED.search(str(error))):
                raise GitError(self._explain(str(error), secret)) from None
        self._user = ""  # the URL's lone name is not a token, so git's own credentials have their turn
        return self._online(*arguments, stdin=stdin, **environment)

    def _token(self) -> str:
        if not (variable := self._source.token_env):
            return ""
        if not self._address.url.startswith("http"):
            raise SkillsError("`token_env` works over https. Use an https:// URL, or remove it.")
        if token := os.environ.get(variable, "").strip():
            return token
        if re.fullmatch("[A-Z_][A-Z0-9_]*", variable):  # anything else may be a token, and is not repeated
            raise SkillsError(f"the environment variable {variable} is not set. Set it to a token that can read it.")
        raise SkillsError("`token_env` names no variable that is set. Give a variable's name, not the token itself.")

    def _explain(self, cause: str, secret: str) -> str:
        url, variable = self._address.url, self._source.token_env
        if secret and (elsewhere := re.search("could not read Username for '(.*?)'", cause)):
            return f"{url} redirects to {elsewhere[1]}, and a token goes only to its own host. Give the new URL"
        if variable:
            access = f"Check that the token in {variable} can read it"
        elif url.startswith("http"):
            access = "Put a token in an environment variable and name it in `token_env`, or set up git's credentials"
        else:
            access = "Load an SSH key that can read it, or use an https:// URL with `token_env`"
        if _REFUSED.search(cause):
            return f"{url} refused access. {access}"
        if re.search("repository '.*' not found", cause):  # which is what hosts say of a private one
            return f"{url} is not found, or is private. Check the URL. {access}"
        cause = cause.replace(secret, "***") if secret else cause
        return f"{url} cannot be fetched ({cause}). Check the URL, or use `offline` to build from the cache"
