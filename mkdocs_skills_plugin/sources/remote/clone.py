"""A bare clone in the cache, with only the blobs that were asked for."""

import os
import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path

from ...errors import SkillsError
from ...tree import Node
from ..git import Git, GitError, GitTimeout
from ..git_objects import Objects
from ..urls import Address
from .cache import GO_ONLINE, CloneCache
from .login import Login

_PROTOCOLS = "file:git:http:https:ssh"  # not ext::, which runs a command
_ALWAYS_FETCHED = ("refs/heads/", "refs/tags/")


class Clone(Git):
    """Its own configuration names no remote, so git never fetches behind our back, a blob at a time."""

    def __init__(self, path: Path, address: Address, token_env: str | None, cache: CloneCache) -> None:
        super().__init__(path.parent, cache.stop, GIT_DIR=str(path))
        self.path, self._address, self._token_env, self._cache = path, address, token_env, cache
        self._login: Login | None = None  # offline, no token is needed

    @property
    def fetched_at(self) -> datetime | None:
        """Kept as text, because restoring a cache in CI can reset the times of its files."""
        try:
            return datetime.fromisoformat((self.path / "fetched").read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return None

    def refresh(self, refs: Collection[str]) -> None:
        """Fetch the commits and trees of every branch and tag, and of whatever else `refs` name."""
        try:  # without the clone, so that a failure is surely the remote's
            head = self._online("ls-remote", "--symref", "origin", "HEAD", GIT_DIR=os.devnull)
        except GitError as error:
            raise SkillsError(str(error)) from None
        hashes = "sha256" if re.search(r"^\w{64}\t", head, re.M) else "sha1"
        self.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
        default = re.match(r"ref: (refs/heads/\S+)\tHEAD\n", head)
        self.run("symbolic-ref", "HEAD", default[1] if default else "refs/none")
        starts = (*_ALWAYS_FETCHED, *_other_refs(refs))
        # A ref that this fetch does not follow would stay as an earlier build left it.
        held = self.run("for-each-ref", "--format=%(refname)").split("\n")[:-1]
        if stale := [f"delete {ref}\n" for ref in held if not ref.startswith(starts)]:
            self.run("update-ref", "--stdin", stdin="".join(stale))
        # As globs, refs such as refs/pull/7/head do not fail the fetch where they are missing.
        self._fetch([f"+{start}*:{start}*" for start in starts], "--prune")
        for ref in refs:
            if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", ref) and not self.commit(ref):  # it may be on no branch
                self._fetch_commit(ref)
        (self.path / "fetched").write_text(datetime.now(UTC).isoformat(), encoding="utf-8")

    def preload(self, nodes: Iterable[Node]) -> None:
        """One fetch for all that are missing."""
        ids = "".join(f"{id_}\n" for id_ in sorted({node.id for node in nodes}))
        rows = self.run("cat-file", "--batch-check", stdin=ids, strict=True).splitlines() if ids else []
        if missing := [row.split()[0] for row in rows if row.endswith(" missing")]:
            if self._cache.offline:
                raise SkillsError(f"the cache lacks files that this build needs. {GO_ONLINE}")
            self._fetch(missing, negotiate=False)

    def how_to_fetch(self) -> str:
        return f"The cache may be out of date. {GO_ONLINE}" if self._cache.offline else ""

    def _fetch_commit(self, id_: str) -> None:
        try:
            self._fetch([id_])
        except GitError as error:
            if not re.search("not our ref|unadvertised", str(error)):  # those become a missing ref
                raise

    def _fetch(self, wanted: list[str], *flags: str, negotiate: bool = True) -> None:
        self._online(
            *(() if negotiate else ("-c", "fetch.negotiationAlgorithm=noop")),
            *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--update-shallow"),
            *("--filter=blob:none", *flags, "--stdin", "origin"),
            stdin="\n".join(wanted) + "\n",
        )

    def _online(self, *arguments: str, stdin: str = "", **environment: str) -> str:
        url, seconds = self._address.url, self._cache.limits.fetch_seconds
        login = self._login or Login.to(self._address, self._token_env)
        config = [
            ("remote.origin.url", url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialclonefilter", "blob:none"),
            ("protocol.version", "2"),  # older ones refuse to send a blob by its id
            ("http.lowSpeedLimit", "1"),  # so that git gives up even if this process is killed first
            ("http.lowSpeedTime", str(seconds + 10)),
            *login.config,
        ]
        if url.startswith("file:"):  # a repository on disk does not offer filters unless told to
            config.append(("remote.origin.uploadpack", "git -c uploadpack.allowFilter=true upload-pack"))
        variables = {"GIT_ALLOW_PROTOCOL": _PROTOCOLS, **environment, **login.environment}
        try:
            return self.run(*arguments, stdin=stdin, config=config, environment=variables, seconds=seconds)
        except GitTimeout:
            raise SkillsError(
                f"{url} was not fetched in {seconds} seconds. Try again, raise `limits.fetch_seconds`, or use `offline`."
            ) from None
        except GitError as error:
            if not login.was_only_a_name(str(error)):
                raise GitError(login.explain(str(error))) from None
        self._login = Login(url)  # git's own credentials have their turn
        return self._online(*arguments, stdin=stdin, **environment)


class CloneObjects(Objects):
    """Fetches by itself a file that only an unusual setup reads."""

    git: Clone

    def size(self, node: Node) -> int:
        try:
            return super().size(node)
        except GitError:
            self.git.preload([node])
            return super().size(node)


def _other_refs(revisions: Iterable[str]) -> list[str]:
    """The full names of those that may be neither branches nor tags, as `pull/7/head~1` starts from refs/pull/7/head."""
    names = ("refs/" + re.split("[~^]", revision)[0].removeprefix("refs/") for revision in revisions)
    valid = {name for name in names if re.fullmatch(r"refs/\w[\w-]*(\.[\w-]+)*(/[\w-]+(\.[\w-]+)*)+", name)}
    return sorted(name for name in valid if not name.startswith(_ALWAYS_FETCHED) and ".lock" not in name)
