"""The words of `fail_on`, and what each fires on."""

from .concerns import Concern, can_fail_gate, skill_concerns, skill_finding, source_concerns, verdict_concerns
from .results import Breach, GateResult, breaches, breaches_in, catalog_results, judge
from .words import FLAGS, REVIEW_WORDS, gate_words

__all__ = [
    "FLAGS",
    "REVIEW_WORDS",
    "Breach",
    "Concern",
    "GateResult",
    "breaches",
    "breaches_in",
    "can_fail_gate",
    "catalog_results",
    "gate_words",
    "judge",
    "skill_concerns",
    "skill_finding",
    "source_concerns",
    "verdict_concerns",
]
