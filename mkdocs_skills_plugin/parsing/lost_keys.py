"""Keys that YAML does not see where they were meant: one without its colon, or one that left its map."""

import re
from collections.abc import Iterator

from ..edits import Rewrite
from ..rules import Finding, Rule
from .keys import KEYS, PROSE_KEYS, is_known

_NO_COLON = re.compile(rf"^(?P<key>{'|'.join(KEYS)})(?:[ \t]*+[=;][ \t]*+| - |[ \t]++(?!:)|$)(?P<value>.*)", re.M)
_SENTENCE = re.compile(r"\w++,? [a-z]|.*[.!?]$")
_KEY_AT_MARGIN = re.compile(r"^([\w-]++)[ \t]*+:", re.M)
_LEFT_METADATA = re.compile(r"^metadata:[ \t]*+\n(?P<lines>(?:[\w-]++: .++\n)++)(?P<indent> ++)[\w-]++:", re.M)


def restore_keys(block: str, first_line: int) -> tuple[str, list[Finding]]:
    """The block as it was meant, and a finding for each line that differs."""
    lines, findings = block.split("\n"), []
    for index, meant, message, fix in (*_without_colon(block), *_out_of_metadata(block)):
        edit = Rewrite(first_line + index, (lines[index],), (meant,))
        findings.append(Finding(Rule.YAML, message, fix, edit.line, edit=edit))
        lines[index] = meant
    return "\n".join(lines), findings


def key_without_colon(line: str) -> re.Match[str] | None:
    """None for a sentence that happens to start with a word such as `context`."""
    found = _NO_COLON.match(line)
    if found and found["key"].isalpha() and found["key"] not in PROSE_KEYS and _SENTENCE.match(found["value"]):
        return None
    return found


def _without_colon(block: str) -> Iterator[tuple[int, str, str, str]]:
    if not _NO_COLON.search(block):
        return
    present = set(_KEY_AT_MARGIN.findall(block))
    key_above, line_above = "", ""
    for index, line in enumerate(block.split("\n")):
        found = key_without_colon(line)
        if found and found["key"] not in present and _is_key(found, key_above, line_above):
            key_above = found["key"]
            present.add(key_above)
            meant = f"{key_above}: {found['value']}".rstrip()
            yield index, meant, f"`{key_above}` has no colon after it.", f"Write `{key_above}:`."
        elif key := _KEY_AT_MARGIN.match(line):
            key_above = key[1]
        line_above = line.strip()


def _is_key(found: re.Match[str], key_above: str, line_above: str) -> bool:
    """`model` may as well be the next word of a description, or the first of a key such as `model name:`."""
    if found["key"] not in PROSE_KEYS and re.match(r"[\w -]++:(?:\s|$)", found["value"]):
        return False
    is_mid_sentence = key_above in PROSE_KEYS and line_above[:1] not in ("", "#") and line_above[-1] not in ".!?\"'"
    return not found["key"].isalpha() or not is_mid_sentence


def _out_of_metadata(block: str) -> Iterator[tuple[int, str, str, str]]:
    """Lines at the margin, between an empty `metadata:` and a key that is indented under it."""
    if not (found := _LEFT_METADATA.search(block)):
        return
    lines = found["lines"].removesuffix("\n").split("\n")
    keys = [line.partition(":")[0] for line in lines]
    if any(map(is_known, keys)):
        return
    first = block.count("\n", 0, found.start("lines"))
    for index, (key, line) in enumerate(zip(keys, lines, strict=True), first):
        message = f"`{key}` is not indented, so YAML does not take it for a part of `metadata`."
        yield index, found["indent"] + line, message, "Indent it like the key below it."
