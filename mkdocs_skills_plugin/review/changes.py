"""One source at the base and at the head becomes a list of changes."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..config import Settings
from ..gate import Concern, judge
from ..rules import Rule, Severity
from ..skills.skill import Skill
from ..text import code_span
from .accepts import with_own_accepts
from .file_diffs import FileChange, file_changes
from .flags import Comparison, flags_for
from .model import Change, Kind
from .moves import Move, moves, starts_to_load
from .problems import problems
from .side import Side
from .subjects.finder import SubjectFinder
from .subjects.mentions import Mention, mentions
from .subjects.pairing import Pair, pairs
from .subjects.subject import INSTALLABLE, ReviewSubject
from .text_diffs import word_diff


@dataclass(frozen=True, kw_only=True)
class SourceReview:
    base: Side
    head: Side
    settings: Settings
    words: frozenset[str]
    more_losers: Counter[Hashable]

    def changes(self) -> Iterator[Change]:
        for (before, after), files in zip(self._pairs, file_changes(self._pairs), strict=True):
            if after and after.skill:
                after = replace(after, skill=self._with_own_accepts[after.skill])
            if change := self._change(before, after, files):
                yield change

    @property
    def _is_elsewhere(self) -> bool:
        """It is in another repository, so only its verdicts can change."""
        return self.base.scan.snapshot is self.head.scan.snapshot

    @cached_property
    def _mentions(self) -> dict[str, list[Mention]]:
        """By path. Those of both sides, so that both divide their files alike."""
        found: dict[str, list[Mention]] = {}
        for mention in () if self._is_elsewhere else (*mentions(self.base), *mentions(self.head)):
            found.setdefault(mention.path, []).append(mention)
        return found

    @cached_property
    def _pairs(self) -> list[Pair]:
        old, new = SubjectFinder(self.base, self._mentions), SubjectFinder(self.head, self._mentions)
        return pairs(old.skills(), new.skills()) if self._is_elsewhere else pairs(old.all(), new.all())

    @cached_property
    def _with_own_accepts(self) -> dict[Skill, Skill]:
        """For each skill at the head."""
        return {
            after.skill: with_own_accepts(
                after.skill, before.skill if before else None, self.base, self.settings.overrides
            )
            for before, after in self._pairs
            if after and after.skill
        }

    def _change(
        self, before: ReviewSubject | None, after: ReviewSubject | None, files: list[FileChange]
    ) -> Change | None:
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
            flags = list(flags_for(comparison, self._who_may_accept(subject), self.settings.publish_files))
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
            is_elsewhere=self._is_elsewhere,
        )

    def _who_may_accept(self, subject: ReviewSubject) -> list[Skill]:
        """A skill answers for itself. The skills that mention a file answer for it together, unless more than skills do."""
        if subject.kind != "file":
            return [subject.skill] if subject.skill else []
        skills = [mention.skill for mention in self._mentions.get(subject.path, ())]
        if None in skills:
            return []
        return [self._with_own_accepts.get(skill, skill) for skill in skills if skill]

    def _starts_to_load(self, before: ReviewSubject, after: ReviewSubject, moved: list[Move]) -> bool:
        if after.kind == "plugin":
            return after.is_in_a_marketplace and not before.is_in_a_marketplace
        return starts_to_load(self.head.catalog, moved)

    def _is_worth_showing(self, problem: Concern) -> bool:
        """Notes are many, and a verdict already tells of a refusal."""
        is_quiet = problem.severity == Severity.NOTE or problem.code == Rule.NOT_LOADED.code
        return not is_quiet or problem.code in self.words


def _kind(before: ReviewSubject | None, after: ReviewSubject | None, files: list[FileChange]) -> Kind:
    if not before or not after:
        return "added" if after else "removed"
    if before.path != after.path:
        return "renamed"
    return "modified" if files or before.links != after.links else "untouched"


def _added(subject: ReviewSubject, is_newly_loaded: bool) -> Concern:
    name = code_span(subject.name)
    message = f"No agent loaded {name} before. Now one does." if is_newly_loaded else f"A new {subject.kind}, {name}."
    return Concern(
        code="added",
        message=message,
        path=subject.main_file,
        severity=Severity.NOTE,
        words=("added",),
        accepted=subject.skill.accepted("added") if subject.skill else None,
    )
