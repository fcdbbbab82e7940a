"""What differs between git hosts: where a repository's pages are, and the user name that goes with a token."""

import re
from urllib.parse import quote, urlsplit

_PUBLIC = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")


def web_page(scheme: str, host: str, path: str) -> str | None:
    """None where it cannot be known, as for an alias in someone's SSH configuration."""
    page = path.strip("/").removesuffix(".git")
    if scheme.startswith("http"):
        return f"{scheme}://{host}/{page}"
    name = re.sub(r":\d+$", "", host).lower()
    if _is_azure(name):
        parts = re.fullmatch("v3/([^/]+/[^/]+)/([^/]+)", page)
        return f"https://dev.azure.com/{parts[1]}/_git/{parts[2]}" if parts else None
    name = next((public for public in _PUBLIC if name.endswith(f".{public}")), name)  # such as ssh.github.com
    is_alias = not re.search(r"\.[a-z]{2,}$", name) or name.startswith(tuple(f"{public}." for public in _PUBLIC))
    return None if is_alias else f"https://{name}/{page}"


def file_url_form(web: str) -> str:
    """GitHub's, which GitLab also takes, unless the host is known to differ."""
    host = urlsplit(web).hostname or ""
    if _is_azure(host) or "/_git/" in web:
        return web + "?path=/{path}&version=GC{commit}"
    if host == "bitbucket.org":
        return web + "/src/{commit}/{path}"
    if "bitbucket" in host and (parts := re.fullmatch("(.*?)(?:/scm)?/([^/]+)/([^/]+)", web)):  # Data Center
        return f"{parts[1]}/projects/{parts[2]}/repos/{parts[3]}" + "/browse/{path}?at={commit}"
    if re.search("codeberg|gitea|forgejo", host):
        return web + "/src/commit/{commit}/{path}"
    return web + "/blob/{commit}/{path}"


def file_url(form: str, commit: str, path: str) -> str:
    return form.replace("{commit}", commit).replace("{path}", quote(path, errors="surrogateescape"))


def token_user(url: str, is_gitlab_job: bool) -> str:
    """GitHub wants this name for an app's token, and most other hosts take any."""
    if is_gitlab_job:
        return "gitlab-ci-token"
    return "x-token-auth" if "bitbucket" in (urlsplit(url).hostname or "") else "x-access-token"


def _is_azure(host: str) -> bool:
    return f".{host}".endswith((".dev.azure.com", ".visualstudio.com"))
