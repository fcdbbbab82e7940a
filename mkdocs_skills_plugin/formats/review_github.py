"""A review as GitHub annotations."""

from ..review import Review, headline
from ..text import log_line
from .ci_github import annotation, annotations


def review_github(review: Review) -> str:
    summary = " ".join(headline(review))
    if review.is_empty:
        return log_line(summary) + "\n"
    lines = [annotation("notice", summary, title="Skills review")]
    lines += (annotation("warning", notice, title="Not read") for notice in review.notices)
    return "".join(lines) + annotations(review.results)
