"""What changed lately, as a page and as an Atom feed."""

import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec import Struct

from ...catalog.events import Event, recent_events
from ...text import encodable, one_line
from ..page import File, Page
from .context import Context, Link

_MOST_COMMITS, _MOST_IN_THE_FEED = 60, 100
FEED = "changes/feed.xml"


class CommitView(Struct):
    date: str
    source: str
    author: str
    id: str
    changes: dict[str, list[Link]]  # by what happened to them


class ChangesPage(Struct):
    commits: list[CommitView]
    shallow: list[str]  # the sources whose older history is not there


def changes_page(context: Context) -> tuple[list[Page], dict[str, File]]:
    """Nothing, where no source has any history."""
    events = [event for event in recent_events(context.catalog) if not event.skill or event.skill.is_offered]
    shallow = [
        scan.label for scan in context.catalog.first_scans if any(not one.commit for one in scan.history.touches)
    ]
    if not events and not shallow:
        return [], {}
    commits: dict[tuple[str, str], CommitView] = {}
    for event in events:
        key, commit = (event.scan.label, event.commit.id), event.commit
        if key not in commits and len(commits) < _MOST_COMMITS:
            commits[key] = CommitView(commit.date, event.scan.label, one_line(commit.author, 80), commit.id[:7], {})
        if key in commits:
            commits[key].changes.setdefault(event.kind, []).append(
                Link(one_line(event.name, 100), _url(context, event))
            )
    data = ChangesPage(list(commits.values()), shallow)
    page = context.top_page("changes/", "What changed", "changes.html", data, "Recent additions, edits and removals.")
    return [page], {context.urls.own(FEED): File(lambda: _feed(context, events[:_MOST_IN_THE_FEED]))}


def _url(context: Context, event: Event) -> str | None:
    return context.urls.skill(event.scan, event.skill) if event.skill else None


def _feed(context: Context, events: list[Event]) -> bytes:
    urls = context.urls
    root = context.site_url + "/" if "://" in context.site_url else "../" * urls.own(FEED).count("/")

    def fill(holder: Element, key: str, title: str, time: str, url: str | None) -> None:
        SubElement(holder, "id").text = uuid.uuid5(uuid.NAMESPACE_URL, encodable(root + key)).urn
        SubElement(holder, "title").text = _xml(title)
        SubElement(holder, "updated").text = time
        SubElement(holder, "link", href=root + urls.public(url or urls.own("changes/")))

    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    fill(feed, FEED, "Skills: what changed", events[0].commit.time if events else "1970-01-01T00:00:00Z", None)
    SubElement(feed, "link", rel="self", href=root + urls.own(FEED))
    for event in events:
        entry, source, commit = SubElement(feed, "entry"), event.scan.snapshot.source, event.commit
        key = f"{source}/{commit.id}/{event.skill.path if event.skill else event.name}"
        fill(entry, key, f"{event.kind.capitalize()}: {event.name} ({source})", commit.time, _url(context, event))
        SubElement(SubElement(entry, "author"), "name").text = _xml(commit.author)
        SubElement(entry, "summary").text = _xml(event.skill.description) if event.skill else "It is gone."
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _xml(text: str) -> str:
    return (
        one_line(text, 1024).replace("\ufffe", "").replace("\uffff", "")
    )  # the two that XML refuses and `reveal` keeps
