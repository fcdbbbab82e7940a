"""The cache of a remote: one bare clone a URL, with only the blobs that were asked for."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from ..errors import SkillsError
from ..limits import Limits
from ..settings import Source
from ..tree import Node
from .git import Git, GitError
from .urls import Address

T = TypeVar("T")
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$SKILLS_GIT_USER" "$SKILLS_GIT_PASSWORD"; }; f"""
_REFUSED = re.compile(r"Authentication failed|could not read (Username|Password)|error: 40[13]|Permission denied")


class Remote(Git):
    """The clone's own configuration names no remote, so git never fetches behind our back, a blob at a time."""

    def __init__(self, folder: Path, source: Source, address: Address, limits: Limits, offline: bool) -> None:
        super().__init__(folder.parent, GIT_DIR=str(folder))
        self.folder, self._source, self._address, self._limits, self._offline = folder, source, address, limits, offline

    @property
    def fetched_at(self) -> datetime | None:
        stamp = self.folder / "fetched"
        return datetime.fromtimestamp(stamp.stat().st_mtime, UTC) if stamp.exists() else None

    def refresh(self) -> None:
        for stale in [*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")]:
            stale.unlink()  # left by a fetch that was killed: no other runs, as we hold the cache's lock
        self.run("init", "--quiet", "--bare", "--template=")
        advertised = self._online("ls-remote", "--symref", "origin", "HEAD")
        if default := re.match(r"ref: (refs/heads/\S+)", advertised):
            self.run("symbolic-ref", "HEAD", default[1])
        wanted = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        for ref in self._source.refs:  # these may be on no branch
            if re.fullmatch(r"refs/(?!heads/|tags/)[\w./-]+", ref):
                wanted.append(f"+{ref}:{ref}")
            elif re.fullmatch("[0-9a-f]{40}", ref):
                wanted.append(ref)
        self._fetch(wanted, "--prune")
        (self.folder / "fetched").touch()

    def preload(self, nodes: Iterable[Node]) -> None:
        """One fetch for all that are missing."""
        ids = "".join(f"{id_}\n" for id_ in sorted({node.id for node in nodes}))
        rows = self.run("cat-file", "--batch-check", stdin=ids).splitlines() if ids else []
        if missing := [row.split()[0] for row in rows if row.endswith(" missing")]:
            if self._offline:
                raise SkillsError("the cache lacks files that this build needs. Build once without `offline`.")
            self._fetch(missing, negotiate=False)

    def size(self, node: Node) -> int:
        try:
            return super().size(node)
        except GitError:  # a file that only an unusual setup reads
            self.preload([node])
            return super().size(node)

    def _fetch(self, wanted: list[str], *flags: str, negotiate: bool = True) -> None:
        self._online(
            *(() if negotiate else ("-c", "fetch.negotiationAlgorithm=noop")),
            *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"),
            *("--filter=blob:none", *flags, "--stdin", "origin"),
            stdin="\n".join(wanted) + "\n",
        )

    def _online(self, *arguments: str, stdin: str = "") -> str:
        address = self._address
        config = [
            ("remote.origin.url", address.url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialclonefilter", "blob:none"),
        ]
        if address.url.startswith("file:"):  # a repository on disk does not offer filters unless told to
            config.append(("remote.origin.uploadpack", "git -c uploadpack.allowFilter=true upload-pack"))
        password = self._token() or address.password
        if password or address.user:
            # Git asks a helper only for the host it is named for, so a redirect cannot take the token elsewhere.
            section = "credential." + "/".join(address.url.split("/")[:3])
            others = (f"{section}.helper", "") if password else (f"{section}.username", address.user)
            config += [others, (f"{section}.helper", _HELPER)]
        secrets = {"SKILLS_GIT_USER": address.user or "x-access-token", "SKILLS_GIT_PASSWORD": password}
        try:
            return self.run(
                *arguments, stdin=stdin, config=config, environment=secrets, seconds=self._limits.fetch_seconds
            )
        except GitError as error:
            raise GitError(self._explain(str(error), password or address.user)) from None

    def _token(self) -> str:
        if not (variable := self._source.token_env):
            return ""
        if not re.fullmatch(r"[A-Za-z_]\w*", variable) or re.match("gh[pousr]_|github_pat_", variable):
            raise SkillsError("`token_env` takes the name of an environment variable, not the token itself.")
        if not self._address.url.startswith("http"):
            raise SkillsError("`token_env` works over https. Use an https:// URL, or remove it.")
        if not (token := os.environ.get(variable, "").strip()):
            raise SkillsError(f"the environment variable {variable} is not set. Set it to a token that can read it.")
        return token

    def _explain(self, cause: str, secret: str) -> str:
        if _REFUSED.search(cause):
            remedy = "Put a token in an environment variable and name it in `token_env`, or set up git's credentials"
            if self._source.token_env:
                remedy = f"Check that the token in {self._source.token_env} can read it"
            return f"{self._address.url} refused access. {remedy}"
        cause = cause.replace(secret, "***") if secret else cause
        return (
            f"{self._address.url} cannot be fetched ({cause}). Check the URL, or use `offline` to build from the cache"
        )


def read_remote(
    source: Source,
    address: Address,
    cache: Path,
    limits: Limits,
    offline: bool,
    refresh: bool,
    read: Callable[[Remote], T],
) -> T:
    """Bring the cache up to date and `read` it. A damaged cache is replaced, but only by one that works."""
    folder = cache / "remotes" / (hashlib.sha256(address.url.encode()).hexdigest()[:20] + ".git")

    def attempt(clone: Path, fetch: bool) -> T:
        remote = Remote(clone, source, address, limits, offline)
        try:
            if fetch:
                remote.refresh()
            elif not remote.fetched_at:
                raise SkillsError(f"{address.url} is not in the cache. Build once without `offline`.")
            return read(remote)
        finally:
            remote.close()

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock"), timeout=3 * limits.fetch_seconds):
            existed = folder.exists()
            try:
                return attempt(folder, refresh and not offline)
            except GitError as error:
                if offline:
                    raise SkillsError(f"the cache is damaged ({error}). Build once without `offline`.") from None
                if not existed:
                    raise
            fresh = folder.with_suffix(".new")
            shutil.rmtree(fresh, ignore_errors=True)
            attempt(fresh, fetch=True)
            shutil.rmtree(folder)
            fresh.rename(folder)
            return attempt(folder, fetch=False)
    except Timeout:
        raise SkillsError(f"another build is holding {folder}. Wait for it, or use another `cache_dir`.") from None
    except OSError as error:
        raise SkillsError(f"the cache at {cache} cannot be written: {error.strerror}. Set `cache_dir`.") from None
