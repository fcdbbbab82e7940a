"""The edit that makes a manifest strict JSON."""

import json
import re

from ..edits import Rewrite
from .data_files import STRING


def strict_json_edit(data: bytes) -> Rewrite | None:
    """None unless final commas, `//` comments and a byte order mark are all that is wrong."""
    old = data.decode("utf-8", "replace").replace("\r\n", "\n").split("\n")
    kept = (line for line in old if not line.lstrip().startswith("//"))
    text = re.sub(rf"{STRING}|(?<![ \t])[ \t]*+//.*", r"\1", "\n".join(kept).removeprefix("\ufeff"))
    text = re.sub(rf"{STRING}|,(?=\s*+[\]}}])", r"\1", text)
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return None
    edit = Rewrite.between(old, text.split("\n"))
    return edit if edit.old else None
