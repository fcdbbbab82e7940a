"""A source with its name, which its errors begin with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..config import Source
from ..errors import SkillsError


class NamedSource(NamedTuple):
    name: str
    options: Source
    prefix: str = ""  # from the top of the repository to the folder that `repo` names

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """The error keeps its type, and the name of a source that is blamed already."""
        try:
            yield
        except SkillsError as error:
            if not (message := str(error)).startswith("Source `"):
                error.args = (f"Source `{self.name}`: {message}{'' if message[-1] in '.?' else '.'}",)
            raise
