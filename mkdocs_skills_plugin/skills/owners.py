"""Who owns a path, by the CODEOWNERS file that the repository's host reads."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from ..limits import OverLimit
from ..text import decode
from ..tree import Tree, join
from .codeowners import OwnerRules, github_rules, gitlab_rules

_GITHUB_ONLY, _GITLAB_ONLY = ".github/CODEOWNERS", ".gitlab/CODEOWNERS"
PLACES = (_GITHUB_ONLY, "CODEOWNERS", "docs/CODEOWNERS", _GITLAB_ONLY)  # the first that is there counts


class Owners:
    """Paths are from a source's `root`. `web` is the repository's page on its host."""

    def __init__(self, repository: Tree, root: str, web: str | None = None) -> None:
        host = urlsplit(web or "").hostname or ""
        places = PLACES[1:] if "gitlab" in host else PLACES
        is_gitlab = "gitlab" in host or ("github" not in host and ".gitlab-ci.yml" in repository.nodes)
        self.file = next(filter(repository.file, places), _GITLAB_ONLY if is_gitlab else _GITHUB_ONLY)
        self._is_gitlab = self.file == _GITLAB_ONLY or (is_gitlab and self.file != _GITHUB_ONLY)
        self._root, self._rules = root, OwnerRules([])
        with suppress(FileNotFoundError, OverLimit):
            self._rules = _compiled(repository.read(self.file), self._is_gitlab)

    def of(self, path: str) -> tuple[str, ...]:
        return self._rules.of(join(self._root, path))

    def line_for(self, path: str) -> str:
        """The rule that would give a folder, or a Markdown file, an owner."""
        pattern = re.sub(r"([ *?\[\\])", r"\\\1", join(self._root, path))
        ending = "/" if self._is_gitlab and not pattern.lower().endswith(".md") else ""
        return f"/{pattern}{ending} @your-team" if pattern else "* @your-team"


@lru_cache(maxsize=16)  # most refs have the same file
def _compiled(data: bytes, is_gitlab: bool) -> OwnerRules:
    read = gitlab_rules if is_gitlab else github_rules
    return OwnerRules(list(read(decode(data))))
