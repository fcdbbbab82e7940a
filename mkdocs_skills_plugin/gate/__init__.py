"""The words of `fail_on`, and what each fires on."""

from .breaches import REVIEW_WORDS, Breach, breaches, gate_words, skill_breaches

__all__ = ["REVIEW_WORDS", "Breach", "breaches", "gate_words", "skill_breaches"]
