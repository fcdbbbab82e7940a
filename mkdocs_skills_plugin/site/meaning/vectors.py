"""A vector for each row, and one for each word that a reader may type. scripts/meaning.js compares them."""

import functools
import hashlib
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from ...errors import SkillsError
from ...progress import progress
from ...rendering.cache import Cache
from ...rendering.version import code_digest
from ...text import encodable

_MARKUP = re.compile(r"[-_#*`|>\s]+")
_TYPABLE = re.compile("[a-z][a-z0-9]{1,19}")


class Meanings:
    def __init__(self, name: str, home: Path, offline: bool, cache: Cache) -> None:
        try:  # an optional extra, and slow to import
            from .files import model_files
            from .model import Model
        except ModuleNotFoundError as error:
            raise SkillsError(
                f"`search_model` needs {error.name}. Install the plugin with its extra: "
                "`pip install 'PATH[search]'`, or `pip install 'mkdocs-skills-plugin[search] @ git+https://HOST/PATH'`."
            ) from None
        files = model_files(name, home, offline)
        self._model = functools.cache(partial(Model, files))  # most builds find the whole script in the cache
        self._cache = cache
        self.key = hashlib.sha256(code_digest() + b"".join(map(_digest, files))).digest()

    def of(self, texts: list[str], words: Iterable[str]) -> dict[str, object]:
        """`words` are the catalog's own, which join the model's."""
        rows = [self._text(text) for text in progress(texts, "Reading skills for search", len(texts))]
        return {"rows": rows, "words": dict(self._words({*self._model().vocabulary, *words}))}

    def _text(self, text: str) -> str:
        plain = encodable(_MARKUP.sub(" ", text))
        return b64encode(self._kept(plain, partial(self._model().text, plain))).decode()

    def _words(self, words: set[str]) -> Iterator[tuple[str, str]]:
        """They are kept by their first letter, so a new word costs little."""
        for _, group in groupby(sorted(filter(_TYPABLE.fullmatch, words)), key=lambda word: word[0]):
            some = list(group)
            bits = self._kept(some, partial(self._model().words, some))
            size = len(bits) // len(some)
            for at, word in enumerate(some):
                yield word, b64encode(bits[at * size : (at + 1) * size]).decode()

    def _kept(self, subject: object, make: Callable[[], bytes]) -> bytes:
        return self._cache.remember(hashlib.sha256(repr(subject).encode()).digest(), self.key, make)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
