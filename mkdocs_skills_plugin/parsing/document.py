"""A Markdown file, read once however many paths and refs hold it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from ..limits import Limits, OverLimit
from ..rules import Finding, Rule
from ..text import decode
from ..tree import Tree
from .fields import Field, read_fields
from .markdown import Outline, commands, invisible, outline

# Forgiving, so that the page shows what the author meant.
FENCE = re.compile(r"(\s*+)---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.S | re.M)


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    digest: str = ""  # empty if the file could not be read
    text: str = ""
    block: str | None = None  # the front matter's text
    body_start: int = 0
    fields: dict[str, Field] = field(default_factory=dict)
    outline: Outline = field(default_factory=Outline)
    findings: tuple[Finding, ...] = ()
    is_read: bool = False  # false if a limit or its encoding kept any of it from being checked
    is_well_formed: bool = False  # UTF-8, and it starts with front matter that is valid YAML

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    def value(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""

    def line(self, key: str) -> int:
        return self.fields[key].line if key in self.fields else 1


class Documents:
    def __init__(self) -> None:
        self._by_digest: dict[str, Document] = {}

    def read(self, tree: Tree, path: str) -> Document:
        if not tree.file(path):
            message = "This is a link that leads nowhere, in a circle, or out of the repository."
            fix = "Point it, by a relative path, at a file in the repository."
            return Document(findings=(Finding(Rule.BROKEN_SYMLINK, message, fix),))
        try:
            digest = tree.digest(path)
        except OverLimit as error:
            return Document(findings=(over_limit(error),))
        if digest not in self._by_digest:
            self._by_digest[digest] = _parse(digest, tree.read(path), tree.limits)
        return self._by_digest[digest]


def declared_name(tree: Tree, path: str) -> str:
    """The `name` of a file's front matter, without the cost of reading the rest."""
    with suppress(OverLimit):
        if tree.file(path) and (match := FENCE.match(decode(tree.read(path)))):
            name = read_fields(match[2], 2, tree.limits)[0].get("name")
            return name.text if name else ""
    return ""


def over_limit(error: OverLimit) -> Finding:
    return Finding(Rule.OVER_LIMIT, str(error), "Make it smaller, or raise the limit in mkdocs.yml.")


def _parse(digest: str, data: bytes, limits: Limits) -> Document:
    if data[:8].count(0) >= 3:
        message = "The file is not UTF-8 text: it looks like UTF-16, which agents misread or reject."
        return Document(digest, findings=(Finding(Rule.ENCODING, message, "Save it as UTF-8."),))
    text, findings = decode(data), []
    if "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode()):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        message = "The file holds bytes that are not UTF-8. Agents garble them, or reject the file."
        findings.append(Finding(Rule.ENCODING, message, "Save it as UTF-8.", line))
    if b"\r" in data and b"\n" not in data:
        message = "Its lines end in a bare carriage return, which agents do not take for a line end."
        findings.append(Finding(Rule.ENCODING, message, "Save it with LF or CRLF line ends."))
    block, start, is_read, is_yaml = None, 0, True, False
    fields: dict[str, Field] = {}
    is_clean = not findings
    if match := FENCE.match(text):
        block, start = match[2], match.end()
        if match[1]:
            message = "Blank space comes before the opening `---`, so agents see no front matter."
            findings.append(Finding(Rule.BAD_FENCE, message, "Start the file with `---`."))
        try:
            fields, problems = read_fields(block, match[1].count("\n") + 2, limits)
            findings += problems
            is_yaml = all(one.rule is not Rule.YAML for one in problems)
        except OverLimit as error:
            is_read = False
            findings.append(over_limit(error))
    is_rendered = len(data) <= limits.page_size
    if not is_rendered:
        findings.append(
            over_limit(OverLimit("The body is not checked or shown: the file", "page_size", limits.page_size))
        )
    # What is not YAML is no front matter to a Markdown viewer either: it shows it as part of the body.
    begin = start if fields and is_yaml else 0
    found = outline(text[begin:] if is_rendered else "", text.count("\n", 0, begin) + 1)
    checked = text[: limits.page_size]
    found = Outline(found.links, commands(checked), (*found.hidden, *invisible(checked)))
    is_well_formed = is_clean and is_yaml and text.startswith("---")
    return Document(digest, text, block, start, fields, found, tuple(findings), is_read and is_rendered, is_well_formed)
