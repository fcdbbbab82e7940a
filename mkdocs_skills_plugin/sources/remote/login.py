"""How a remote is given a token, and what to say when it cannot be fetched."""

import os
import re
from dataclasses import dataclass, field

from ...errors import SkillsError
from .. import hosts
from ..git_process import Config
from ..urls import Address

_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$SKILLS_GIT_USER" "$SKILLS_GIT_PASSWORD"; }; f"""
_REFUSED = re.compile(r"Authentication failed|could not read (Username|Password)|error: 40[13]|Permission denied \(")


@dataclass(frozen=True)
class Login:
    """With neither a user nor a password, git's own credentials are used."""

    url: str
    variable: str | None = None  # that holds the password
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @classmethod
    def to(cls, address: Address, variable: str | None) -> "Login":
        password = _token(address.url, variable) if variable else address.password
        is_gitlab_job = password.startswith("glcbt-") or password == os.environ.get("CI_JOB_TOKEN")
        user = address.user or (hosts.token_user(address.url, is_gitlab_job) if password else "")
        return cls(address.url, variable, user, password)

    @property
    def config(self) -> Config:
        # Git asks a helper only for the host it is named for, so a redirect cannot take the token elsewhere.
        # The empty value drops the user's own helpers, which would store the token.
        helper = f"credential.{'/'.join(self.url.split('/')[:3])}.helper"
        return [(helper, ""), (helper, _HELPER)] if self.user else []

    @property
    def environment(self) -> dict[str, str]:
        return {"SKILLS_GIT_USER": self.user, "SKILLS_GIT_PASSWORD": self.password}

    def was_only_a_name(self, cause: str) -> bool:
        """A URL's lone name is first tried as a token."""
        return bool(self.user and not self.password and _REFUSED.search(cause))

    def explain(self, cause: str) -> str:
        url, secret = self.url, self.password or self.user
        if secret and (elsewhere := re.search("could not read Username for '(.*?)'", cause)):
            return f"{url} redirects to {elsewhere[1]}, and a token goes only to its own host. Give the new URL"
        if _REFUSED.search(cause):
            return f"{url} refused access. {self._how_to_get_access()}"
        if re.search("repository '.*' not found", cause):  # which is what hosts say of a private one
            return f"{url} is not found, or is private. Check the URL. {self._how_to_get_access()}"
        if "Host key verification failed" in cause:
            return f"SSH does not know the host key of {url}, or it has changed. Check it, and put it in known_hosts"
        cause = cause.replace(secret, "***") if secret else cause
        if re.search("certificate", cause.replace(url, ""), re.I):
            return f"{url} has a certificate that git does not trust ({cause}). Name its authority in GIT_SSL_CAINFO"
        return f"{url} cannot be fetched ({cause}). Check the URL, or use `offline` to build from the cache"

    def _how_to_get_access(self) -> str:
        if self.variable:
            return (
                f"Check that the token in {self.variable} can read it."
                " If the token needs a user name of its own, put that in the URL: https://NAME@host/..."
            )
        if self.url.startswith("http"):
            return "Put a token in an environment variable and name it in `token_env`, or set up git's credentials"
        return "Load an SSH key that can read it, or use an https:// URL with `token_env`"


def _token(url: str, variable: str) -> str:
    if not url.startswith("http"):
        raise SkillsError("`token_env` works over https. Use an https:// URL, or remove it.")
    if token := os.environ.get(variable, "").strip():
        return token
    if re.fullmatch("[A-Z_][A-Z0-9_]*", variable):  # anything else may be a token, and is not repeated
        raise SkillsError(f"the environment variable {variable} is not set. Set it to a token that can read it.")
    raise SkillsError("`token_env` names no variable that is set. Give a variable's name, not the token itself.")
