"""What was sent, against what we predict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import NamedTuple

from ..agents import Agent, Announcement, xml_listing
from ..agents.claude_code.budget import BUNDLED
from ..text import count, one_line, reveal, series, unheeded

_XML_ENTRY = re.compile(r"  <skill>\n    <name>(.*?)</name>\n.*?</location>\n  </skill>", re.S)
_LINE_ENTRY = re.compile(r"^(?:- (.*?)(?: \([^ ()]+\))?(?:: .*)?|.+)$", re.M)


class Entry(NamedTuple):
    name: str
    text: str


def entries(text: str) -> list[Entry]:
    pattern = _XML_ENTRY if text.startswith("<available_skills>") else _LINE_ENTRY
    return [Entry(match[1] or "", match[0]) for match in pattern.finditer(text)]


def without_bundled(agent: Agent, text: str, predicted: Announcement, mount_path: str) -> tuple[str, list[str]]:
    """The repository's part of a listing, and the names of the agent's own skills."""
    found = entries(text)
    if agent.id == "claude-code":  # its own come last, and no entry has a path
        listed = {verdict.name for verdict in predicted.verdicts if verdict.line}
        known = {name for one in predicted.verdicts for name in (one.name, one.place.parent.name, one.place.name[:-3])}
        ours = listed | (known - {"", *BUNDLED})
        end = max((index + 1 for index, entry in enumerate(found) if entry.name in ours), default=0)
        return "\n".join(entry.text for entry in found[:end]), [entry.name for entry in found[end:] if entry.name]
    bundled = [entry for entry in found if "<location>" in entry.text and f"<location>{mount_path}/" not in entry.text]
    if bundled:
        text = xml_listing.block(entry.text for entry in found if entry not in bundled)
    return text, [entry.name for entry in bundled]


@dataclass(frozen=True)
class Outcome:
    agent: Agent
    version: str
    predicted: Announcement
    block: str  # as it was sent
    text: str  # the repository's part of it
    bundled: list[str]

    @property
    def agrees(self) -> bool:
        return self.text == self.predicted.text or self._is_only_uncertain

    @property
    def _is_only_uncertain(self) -> bool:
        uncertain = {
            verdict.name or verdict.place.parent.name for verdict in self.predicted.verdicts if verdict.uncertain
        }
        sent, ours = entries(self.text), entries(self.predicted.text)
        certain = [[entry for entry in side if entry.name not in uncertain] for side in (sent, ours)]
        return sent != ours and certain[0] == certain[1]

    def report(self, show: bool) -> str:
        return unheeded("".join(f"{line}\n" for line in self._lines(show)))

    def _lines(self, show: bool) -> Iterator[str]:
        yield f"{self.agent.title} {self.version} (the rules were checked against {self.predicted.version})"
        if show:
            yield f"\n{reveal(self.block) or 'No listing was sent.'}\n"
        if self.text == self.predicted.text:
            yield f"Agrees, byte for byte: {count(sum(bool(one.line) for one in self.predicted.verdicts), 'skill')} listed."
        else:
            yield "Agrees, except in entries that are marked uncertain:" if self.agrees else "Differs:"
            sides = (reveal(text).split("\n") for text in (self.predicted.text, self.text))
            yield from unified_diff(next(sides), next(sides), "predicted", "sent", n=2, lineterm="")
        if self.bundled:
            yield one_line(f"Not compared, as the agent's own: {series(self.bundled)}.")
        if self.agent.id == "claude-code" and (new := [name for name in self.bundled if name not in BUNDLED]):
            yield one_line(f"The budget does not yet count {series(new)}, so the real cut may come earlier.")
