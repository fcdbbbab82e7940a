"""Output that is safe in a CI log."""

import re

from .invisible import one_line


def without_ci_commands(output: str) -> str:
    """A CI runner obeys a line that starts with `::`, or that holds `##[`."""
    return re.sub(
        r"(?m)^([ \t]*:):|(##(?:vso)?)(?=\[)", lambda match: match[2] + " " if match[2] else match[1] + " :", output
    )


def log_line(message: str) -> str:
    """Every message goes through this on its way to standard error: any of them may quote a source."""
    return without_ci_commands(one_line(message))
