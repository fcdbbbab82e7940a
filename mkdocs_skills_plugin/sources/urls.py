"""Git URLs: credentials are split off at once, and what is left is safe to show."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from ..errors import SkillsError
from . import hosts

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<login>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)", re.S)
_SCP = re.compile(r"(?:[^/@:]+@)?(?P<host>[^/@:\\]{2,}):(?P<path>.+)", re.S)


def is_url(repo: str) -> bool:
    return bool(_URL.fullmatch(repo) or _SCP.fullmatch(repo))


@dataclass(frozen=True)
class Address:
    url: str  # without credentials
    web: str | None  # the repository's page on its host
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return unquote(re.split("[/:]", self.url.rstrip("/").removesuffix("/.git"))[-1].removesuffix(".git"))


def parse(repo: str) -> Address:
    """No error repeats the URL, which may hold a token."""
    repo = repo.strip()
    match = _URL.fullmatch(repo) or _SCP.fullmatch(repo)
    if not match or match["host"].startswith("-") or re.search(r"[\x00-\x1f]|^\w+::|^([^/]*//)?-", repo):
        raise SkillsError("`repo` is not a git URL that can be fetched. Use https://, ssh://, git:// or file://.")
    scheme = match.groupdict().get("scheme", "ssh").lower()
    if scheme not in ("https", "http", "ssh", "git", "file"):
        raise SkillsError(f"`repo` uses {scheme}://, which is not fetched. Use https://, ssh://, git:// or file://.")
    if scheme == "file":
        return Address(repo, None)
    host, path = match["host"], match["path"]
    if re.search("[?#]", host + path) or not re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d+)?", host):
        raise SkillsError(
            "`repo` has a query, or a host that is not one. Give the plain URL, and a token by `token_env`."
        )
    if "@" in path:  # the rest of a password that holds a slash, or that has no https:// before it
        raise SkillsError("`repo` has an @ in its path. Write that as %40, and give a token by `token_env`.")
    user, _, password = (match.groupdict().get("login") or "").partition(":")
    web = hosts.web_page(scheme, host, path)
    if scheme.startswith("http"):
        return Address(f"{scheme}://{host}{path}", web, unquote(user), unquote(password))
    return Address(f"{scheme}://{user}@{host}{path}" if password else repo, web)
