"""Who owns a path, by CODEOWNERS."""

import re
from contextlib import suppress

from codeowners import CodeOwners

from ..limits import OverLimit
from ..text import decode
from ..tree import Tree, join

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_MOST_WILDCARDS, _MOST_IN_A_NAME = 4, 2  # each pattern becomes a backtracking regular expression


class Owners:
    """The file of the source's root if it has one, else that of the whole repository."""

    def __init__(self, repository: Tree, root: str) -> None:
        found = [(top, join(top, place)) for top in (root, "") for place in PLACES if repository.file(join(top, place))]
        top, self.file = found[0] if found else ("", PLACES[0])
        self._prefix = "" if top else root
        self._rules = CodeOwners("")
        with suppress(OverLimit):
            if found:
                self._rules = CodeOwners("\n".join(filter(_is_usable, _lines(repository.read(self.file)))))

    def of(self, path: str) -> tuple[str, ...]:
        return tuple(owner for _, owner in self._rules.of(join(self._prefix, path)))

    def line_for(self, path: str) -> str:
        """The rule that would give a file or folder an owner."""
        pattern = join(self._prefix, path).replace(" ", "\\ ")
        return f"/{pattern} @your-team" if pattern else "* @your-team"


def _lines(data: bytes) -> list[str]:
    return [re.split(r"(?:^|\s)#", line)[0].strip() for line in decode(data).split("\n")]


def _is_usable(line: str) -> bool:
    """A host skips a line that it cannot read, and so do we."""
    try:
        CodeOwners(line)
    except (ValueError, IndexError, re.error):
        return False
    wildcards = [len(re.findall(r"\*+", part)) for part in line.split("/")]
    return sum(wildcards) <= _MOST_WILDCARDS and max(wildcards) <= _MOST_IN_A_NAME
