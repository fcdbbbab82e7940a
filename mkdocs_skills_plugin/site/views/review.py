"""What the change under review does."""

from ...catalog import Catalog
from ...review import Review, headline
from ...skills.skill import Skill
from ..page import Page
from ..urls import Urls
from .context import Context, Link


def review_marks(catalog: Catalog, review: Review | None, urls: Urls) -> dict[Skill, Link]:
    """For the skills of the files on disk, which are the review's head."""
    return {
        skill: Link("affected" if change.kind == "untouched" else change.kind, urls.own("review/"))
        for change in (review.changes if review else ())
        if (scan := catalog.on_disk.get(change.scan.snapshot.source)) and (skill := scan.skills.get(change.skill.path))
    }


def review_page(context: Context, review: Review) -> Page:
    data = {"review": review, "headline": headline(review), "context": context}
    return context.top_page("review/", "Review", "review.html", data)
