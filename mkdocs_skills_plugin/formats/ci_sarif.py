"""Results as SARIF 2.1.0."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from ..gate import GateResult
from ..text import one_line
from .ci_json import report_json

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(results: Sequence[GateResult]) -> str:
    helps = {result.code: result.help for result in results}
    driver = {
        "name": "mkdocs-skills",
        "version": version("mkdocs-skills-plugin"),
        "rules": [_rule(code, helps[code]) for code in sorted(helps)],
    }
    run = {"tool": {"driver": driver}, "results": [_result(result) for result in results]}
    return report_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str, help: str) -> dict[str, object]:
    """GitHub asks for all three texts. The level is each result's own, as one code can be more or less grave."""
    text = _message(f"{help}.")
    return {"id": code, "shortDescription": text, "fullDescription": text, "help": text}


def _result(result: GateResult) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(result.path, errors="surrogateescape")},
        "region": {"startLine": result.line},
    }
    suppressions = [{"kind": "external", "justification": one_line(result.accepted)}] if result.accepted else []
    return {
        "ruleId": result.code,
        "level": "error" if result.fails else result.severity.value,
        "message": _message(f"{result.name}: {result.text}"),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"mkdocsSkills/v1": result.fingerprint},
        "suppressions": suppressions,
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, square brackets make a link and braces make a placeholder."""
    without_links = re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(text))
    return {"text": without_links.replace("{", "{{").replace("}", "}}")}
