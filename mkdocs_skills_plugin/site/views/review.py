"""What the change under review does."""

import hashlib
from collections.abc import Iterator

from msgspec import Struct

from ...catalog import Catalog
from ...gate import Concern
from ...review import Change, FileChange, Review, agents_of, headline
from ...skills.skill import Skill
from ..page import Page
from ..urls import Urls, slug
from .context import Context, Link

_FEW_CHANGES, _FEW_LINES = 5, 60  # such diffs start open


class MoveView(Struct):
    before: str
    after: str
    who: str
    message: str


class ConcernView(Struct):
    code: str
    tone: str
    message: str
    fix: str
    edit: list[str]
    accepted: str | None
    where: str
    anchor: str | None  # of its line in a diff or, failing that, of its file


class DiffLine(Struct):
    text: str
    number: int | None  # in the new file
    anchor: str | None  # only a line that a flag or problem is about has one


class FileView(Struct):
    name: str
    change: str
    anchor: str
    note: str
    lines: list[DiffLine]
    is_open: bool


class ChangeView(Struct):
    anchor: str
    kind: str
    name: Link
    place: str
    words: list[tuple[str, str]]  # the description, or its diff
    moves: list[MoveView]
    concerns: list[ConcernView]
    owners: tuple[str, ...]
    files: list[FileView]


class ReviewPage(Struct):
    headline: list[str]
    is_empty: bool
    failing: list[str]  # gate words
    notices: list[str]
    base: str
    base_commit: str
    ownership: str
    changes: list[ChangeView]
    sizes: list[tuple[str, str, list[str]]]  # a label, how it grew, and an announcement's diff


def review_marks(catalog: Catalog, review: Review | None, urls: Urls) -> dict[Skill, Link]:
    """For the skills of the files on disk, which are the review's head."""
    return {
        skill: Link(_kind(change), f"{urls.own('review/')}#{_anchor(change)}")
        for change in (review.changes if review else ())
        if (scan := catalog.on_disk.get(change.source)) and (skill := scan.skills.get(change.subject.path))
    }


def review_page(context: Context, review: Review) -> Page:
    data = ReviewPage(
        headline=headline(review),
        is_empty=review.is_empty,
        failing=list(dict.fromkeys(breach.word for breach in review.breaches)),
        notices=review.notices,
        base=review.base,
        base_commit=review.base_commit,
        ownership=review.ownership,
        changes=[_change(context, review, change) for change in review.gravest_first],
        sizes=[
            *((growth.label, str(growth), diff) for growth, diff in review.announcements),
            *((growth.label, str(growth), []) for growth in review.sizes),
        ],
    )
    return context.top_page("review/", "Review", "review.html", data)


def _kind(change: Change) -> str:
    return "affected" if change.kind == "untouched" else change.kind


def _anchor(change: Change) -> str:
    """It stays the same from one push to the next."""
    subject = change.subject
    identity = ascii((change.source, subject.kind, subject.path))
    return f"{slug(subject.name)}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"


def _change(context: Context, review: Review, change: Change) -> ChangeView:
    subject, anchor = change.subject, _anchor(change)
    concerns = [*review.flags_of(change), *change.problems]
    is_brief = len(review.edited) <= _FEW_CHANGES and change.kind != "removed"
    files, anchors = [], dict[tuple[str, int | None], str]()
    for index, file in enumerate([*change.files, *change.whole_files], 1):
        marked = {one.line for one in concerns if one.path == file.path and one.code != "unowned"}
        view = _file(file, f"{anchor}-{index}", marked, context.publish_files)
        view.is_open = bool(marked) or (is_brief and len(view.lines) <= _FEW_LINES)
        if index > len(change.files):
            view.change = "in full, as no agent loaded it before"
        anchors |= {(file.path, line.number): line.anchor for line in view.lines if line.anchor}
        anchors[file.path, None] = view.anchor
        files.append(view)
    is_described = change.kind in ("added", "removed") and subject.description
    return ChangeView(
        anchor=anchor,
        kind=_kind(change),
        name=Link(subject.name, _url(context, change)),
        place=change.place + (f", was {change.previous_path}" if change.previous_path else ""),
        words=[(" ", subject.description)] if is_described else change.words,
        moves=list(_moves(change)),
        concerns=[
            _concern(change, one, anchors.get((one.path, one.line)) or anchors.get((one.path, None)))
            for one in concerns
        ],
        owners=change.owners,
        files=files,
    )


def _url(context: Context, change: Change) -> str | None:
    if not change.after or not (scan := context.catalog.on_disk.get(change.source)):
        return None
    if skill := scan.skills.get(change.after.path):
        return context.urls.skill(scan, skill)
    plugins = (
        one for one in scan.mount.plugins if one.folder is not None and (one.folder or ".") == change.subject.path
    )
    return next((context.urls.plugin(scan, plugin) for plugin in plugins), None)


def _moves(change: Change) -> Iterator[MoveView]:
    for (before, after), moves in change.grouped_moves().items():
        first = moves[0]
        is_unexplained = first.is_loss and not first.is_worse  # a worse one is among the problems
        message = first.after.message if first.after and is_unexplained else ""
        yield MoveView(before, after, agents_of(moves), message)


def _concern(change: Change, one: Concern, anchor: str | None) -> ConcernView:
    tone = "error" if {"reach", "hidden-text"}.intersection(one.words) else one.severity.value
    return ConcernView(
        code=one.code,
        tone=tone if one.words and not one.accepted else "note",
        message=one.message,
        fix=one.fix,
        edit=one.edit.preview if one.edit else [],
        accepted=one.accepted,
        where=change.where(one),
        anchor=anchor,
    )


def _file(file: FileChange, anchor: str, marked: set[int], publish_files: bool) -> FileView:
    if file.is_bundled and not publish_files:
        return FileView(file.name, file.phrase, anchor, "Bundled files are not published.", [], is_open=False)
    lines = []
    for number, text in file.numbered():
        is_in_new = text.startswith((" ", "+"))
        line_anchor = f"{anchor}-L{number}" if is_in_new and number in marked else None
        lines.append(DiffLine(text, number if is_in_new else None, line_anchor))
    return FileView(file.name, file.phrase, anchor, file.note, lines, is_open=False)
