"""A slip in the name of an agent's folder, as opposed to the folder of an agent that is not modelled."""

import re
from collections.abc import Sequence

import regex

_OF_OTHER_AGENTS = (".agent/skills", "_agent/skills", ".code/skills")  # real, and one letter away from a modelled one


def meant_folder(written: str, folders: Sequence[str]) -> str | None:
    """The one of `folders` that differs only in case, in one letter, or by two letters that changed places."""
    if written in _OF_OTHER_AGENTS or not re.fullmatch(r"[._][A-Za-z]+/[A-Za-z]+", written):
        return None
    return next((folder for folder in folders if folder[0] == written[0] and _is_near(written.lower(), folder)), None)


def _is_near(written: str, folder: str) -> bool:
    swaps = (folder[:at] + folder[at + 1] + folder[at] + folder[at + 2 :] for at in range(len(folder) - 1))
    return written in swaps or regex.fullmatch(f"(?:{regex.escape(folder)}){{e<=1}}", written) is not None
