"""A file's front matter as its author meant it, and what is wrong in it."""

from dataclasses import dataclass, field

from ..limits import Limits, OverLimit
from ..rules import Finding, Rule
from .fences import find_block
from .fields import Field, read_fields
from .keys import meant_key


@dataclass(frozen=True, slots=True)
class Header:
    block: str | None = None  # the text between the fences
    end: int = 0  # the offset of the body
    fields: dict[str, Field] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

    def slip(self, key: str, line: int) -> Finding | None:
        """The finding that best explains why an agent fails at this line, or misses this key."""
        misspelt = {field.line for name, field in self.fields.items() if meant_key(name) == key}
        fences = [one for one in self.findings if one.rule is Rule.BAD_FENCE]
        values = sorted((one for one in self.findings if one.rule is Rule.YAML), key=lambda one: abs(one.line - line))
        keys = [one for one in self.findings if one.rule is Rule.MISSPELT_KEY and one.line in misspelt]
        return next(iter(fences + keys + values), None)


def read_header(text: str, limits: Limits) -> Header:
    if not (found := find_block(text, limits)):
        return Header()
    try:
        fields, findings = read_fields(found.text, found.line, limits)
    except OverLimit as error:
        fields, findings = {}, [over_limit(error)]
    return Header(found.text, found.end, fields, (*found.findings, *findings))


def over_limit(error: OverLimit) -> Finding:
    return Finding(Rule.OVER_LIMIT, str(error), "Make it smaller, or raise the limit in mkdocs.yml.")
