"""What a build says. Every line is made fit for a CI log, since it may quote a skill."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from mkdocs.exceptions import Abort, PluginError
from mkdocs.plugins import get_plugin_logger

from ..errors import SkillsError
from ..text import log_line

_log = get_plugin_logger("skills")


def inform(message: str) -> None:
    _log.info(log_line(message))


def warn(message: str) -> None:
    _log.warning(log_line(message))


@contextmanager
def plain_errors() -> Iterator[None]:
    """MkDocs prints its own kind of error without a traceback."""
    try:
        yield
    except SkillsError as error:
        raise PluginError(log_line(str(error))) from None


def abort_if_disk_is_full(error: Exception) -> None:
    """Most of a site is written by MkDocs itself, which would print a traceback."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        raise Abort("The disk is full, so the site is incomplete. Free some space, and build again.") from None


class SkippedPages(logging.Filter):
    """A plugin keeps MkDocs from writing a page by emptying it. MkDocs then reports an empty page, which would mislead."""

    def __init__(self) -> None:
        super().__init__()
        self._expected = ""
        self._logger = logging.getLogger("mkdocs.commands.build")
        self._logger.addFilter(self)

    def expect(self, source: str) -> None:
        self._expected = f"Page skipped: '{source}'"

    def filter(self, record: logging.LogRecord) -> bool:
        return not (self._expected and record.getMessage().startswith(self._expected))

    def close(self) -> None:
        self._logger.removeFilter(self)
