"""What is wrong in the text of a skill's files."""

from collections.abc import Iterator
from dataclasses import replace

from ..rules import Finding, Rule
from ..skills.bundle import link_target
from ..text import one_line
from .subject import Subject

_MOST_OF_A_KIND = 50  # findings of one code in one file; the page still marks every one in place
_IN_A_COMMAND = {Rule.YAML: Rule.COMMAND_YAML, Rule.BAD_FENCE: Rule.COMMAND_BAD_FENCE}  # no specification covers them
_IN_A_REFERENCE = {Rule.ENCODING: Rule.BUNDLED_ENCODING, Rule.OVER_LIMIT: Rule.BUNDLED_OVER_LIMIT}


def unparsed(subject: Subject) -> Iterator[Finding]:
    skill = subject.skill
    for one in skill.document.findings:
        yield replace(one, rule=_IN_A_COMMAND.get(one.rule, one.rule)) if skill.kind == "command" else one
    for file, reference in skill.references.items():
        for one in reference.findings:
            if one.rule in _IN_A_REFERENCE:
                yield replace(one, rule=_IN_A_REFERENCE[one.rule], file=file)


def hidden_text(subject: Subject) -> Iterator[Finding]:
    for file, document in subject.skill.documents.items():
        for kind, text, line in document.outline.hidden[:_MOST_OF_A_KIND]:
            message = f"{kind}, which an agent reads and a rendered view hides: “{one_line(text, 160)}”."
            yield Finding(Rule.HIDDEN_TEXT, message, "Remove it, or write it out.", line, file)


def broken_links(subject: Subject) -> Iterator[Finding]:
    for file, document in subject.skill.documents.items():
        tree, folders = subject.mount.tree, subject.skill.link_folders(file)
        broken = [link for link in document.outline.links if link_target(tree, link.text, folders) is None]
        for url, line in broken[:_MOST_OF_A_KIND]:
            message = f"The link to `{one_line(url, 160)}` leads to no file in the repository."
            yield Finding(Rule.BROKEN_LINK, message, "Mend the path, or add the file.", line, file)


def left_out(subject: Subject) -> Iterator[Finding]:
    yield from subject.skill.left_out
