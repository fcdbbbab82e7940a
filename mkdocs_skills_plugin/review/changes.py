"""One source at the base and at the head becomes a list of changes."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ..gate import Concern, judge
from ..rules import Rule, Severity
from ..text import code_span
from .diffs import FileChange, file_changes
from .finder import SubjectFinder
from .flags import Comparison, flags_for
from .mentions import mentioned_files
from .model import Change, Kind
from .moves import Move, moves, starts_to_load
from .pairing import pairs
from .problems import problems
from .side import Side
from .subject import INSTALLABLE, Subject
from .text_diffs import word_diff


@dataclass(frozen=True, kw_only=True)
class SourceReview:
    base: Side
    head: Side
    words: frozenset[str]
    more_losers: Counter[Hashable]
    publish_files: bool

    @property
    def _is_held(self) -> bool:
        """It is in another repository, so only its verdicts can change."""
        return self.base.scan.snapshot is self.head.scan.snapshot

    def changes(self) -> Iterator[Change]:
        if self._is_held:
            old, new = (SubjectFinder(side, ()).skills() for side in (self.base, self.head))
        else:
            mentioned = mentioned_files(self.base) | mentioned_files(self.head)
            old, new = (SubjectFinder(side, mentioned).all() for side in (self.base, self.head))
        paired = pairs(old, new)
        for (before, after), files in zip(paired, file_changes(paired), strict=True):
            if change := self._change(before, after, files):
                yield change

    def _change(self, before: Subject | None, after: Subject | None, files: list[FileChange]) -> Change | None:
        subject, kind = after or before, _kind(before, after, files)
        assert subject
        moved = moves(self.base, self.head, before, after, self.more_losers)
        is_newly_loaded = bool(before and after and self._starts_to_load(before, after, moved))
        whole_files = file_changes([(None, after)])[0] if is_newly_loaded else []
        flags, wrong, added = [], [], []
        if after or subject.kind == "settings":  # removing one of those removes its restrictions
            comparison = Comparison(
                base=self.base,
                head=self.head,
                before=before,
                after=subject,
                files=whole_files or files,
                moves=moved,
                is_edited=kind != "untouched",
                is_newly_loaded=is_newly_loaded,
            )
            flags = list(flags_for(comparison, self.publish_files))
            wrong = list(problems(self.base, self.head, before, subject, moved))
            added = [_added(subject, is_newly_loaded)] if not comparison.known and subject.kind in INSTALLABLE else []
        shown = [one for one in wrong if self._is_worth_showing(one)]
        if kind == "untouched" and not (flags or shown or added or any(move.is_news for move in moved)):
            return None
        is_reworded = before and after and before.description != after.description
        return Change(
            kind=kind,
            scan=self.head.scan,
            before=before,
            after=after,
            subject=subject,
            moves=moved,
            flags=flags,
            problems=shown,
            files=files,
            whole_files=whole_files,
            words=word_diff(before.description, subject.description) if before and is_reworded else [],
            owners=self.base.scan.owners.of(subject.main_file),
            results=list(judge([*wrong, *flags, *added], self.words, self.head.scan, subject.name, subject.path)),
            is_elsewhere=self._is_held,
        )

    def _starts_to_load(self, before: Subject, after: Subject, moved: list[Move]) -> bool:
        if after.kind == "plugin":
            was_listed, is_listed = (any(plugin.marketplace for plugin in one.plugins) for one in (before, after))
            return is_listed and not was_listed
        return starts_to_load(self.head.catalog, moved)

    def _is_worth_showing(self, problem: Concern) -> bool:
        """Notes are many, and a verdict already tells of a refusal."""
        is_quiet = problem.severity == Severity.NOTE or problem.code == Rule.NOT_LOADED.code
        return not is_quiet or problem.code in self.words


def _kind(before: Subject | None, after: Subject | None, files: list[FileChange]) -> Kind:
    if not before or not after:
        return "added" if after else "removed"
    if before.path != after.path:
        return "renamed"
    return "modified" if files or before.links != after.links else "untouched"


def _added(subject: Subject, is_newly_loaded: bool) -> Concern:
    name = code_span(subject.name)
    return Concern(
        code="added",
        message=f"No agent loaded {name} before. Now one does."
        if is_newly_loaded
        else f"A new {subject.kind}, {name}.",
        path=subject.main_file,
        severity=Severity.NOTE,
        words=("added",),
        accepted=subject.skill.accepted("added") if subject.skill else None,
    )
