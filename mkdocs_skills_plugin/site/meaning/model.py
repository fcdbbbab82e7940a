"""A sentence embedding model, and its vectors in the few bytes that a browser is sent."""

from functools import cached_property

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

from ...errors import SkillsError
from ...text import one_line
from .files import ModelFiles

Vectors = NDArray[numpy.float32]
_MOST_TOKENS = 128
_MOST_WORDS = 16_000
_BATCH = 256


class Model:
    def __init__(self, files: ModelFiles) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the build needs the other cores too
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
            self._embed(["skill"])
        except Exception as error:  # neither library has a class of its own for all its errors
            raise SkillsError(
                f"`search_model`: {files.tokenizer.parent} holds no sentence embedding model: {one_line(str(error), 200)}"
            ) from None

    @cached_property
    def vocabulary(self) -> list[str]:
        """Its commonest whole words, which a tokenizer numbers first."""
        numbers = self._tokenizer.get_vocab()
        words = (word for word in numbers if word.isascii() and word.isalpha() and word.islower())
        return sorted(words, key=numbers.__getitem__)[:_MOST_WORDS]

    def text(self, text: str) -> bytes:
        """A signed byte for each dimension."""
        vector = self._embed([text])[0]
        return bytes((vector * 127 / abs(vector).max()).round().astype(numpy.int8))

    def words(self, words: list[str]) -> bytes:
        """For each word, a bit for each dimension: whether it lies above the average word."""
        batches = [self._embed(words[start : start + _BATCH]) for start in range(0, len(words), _BATCH)]
        return bytes(numpy.packbits(numpy.concatenate(batches) > self._average_word, axis=1))

    @cached_property
    def _average_word(self) -> Vectors:
        """Lone words are much alike to a model of sentences. What tells them apart is how each differs from this."""
        return numpy.asarray(self._embed(self.vocabulary[::16]).mean(axis=0))

    def _embed(self, texts: list[str]) -> Vectors:
        """The mean of each text's tokens, at length 1."""
        encoded = self._tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(_MOST_TOKENS))
        ids = numpy.array([one.ids for one in encoded], numpy.int64)
        mask = numpy.array([one.attention_mask for one in encoded], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        tokens = self._session.run(None, {one.name: inputs[one.name] for one in self._session.get_inputs()})[0]
        sums = numpy.einsum("btd,bt->bd", tokens, mask)
        return numpy.asarray(sums / numpy.linalg.norm(sums, axis=1, keepdims=True), numpy.float32)
