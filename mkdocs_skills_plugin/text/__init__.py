"""Untrusted text, made fit for a person to read."""

from .encoding import MARKDOWN, decode, encodable, is_binary
from .invisible import FLAG, MARK, invisible_runs, one_line, reveal, spell
from .logs import log_line, without_ci_commands
from .wording import code_span, count, series, split_code, tokens

__all__ = [
    "FLAG",
    "MARK",
    "MARKDOWN",
    "code_span",
    "count",
    "decode",
    "encodable",
    "invisible_runs",
    "is_binary",
    "log_line",
    "one_line",
    "reveal",
    "series",
    "spell",
    "split_code",
    "tokens",
    "without_ci_commands",
]
