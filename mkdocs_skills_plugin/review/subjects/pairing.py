"""Which subject at the base became which at the head."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from ...text import decode
from ..git_diffs import git_diff
from .subject import INSTALLABLE, ReviewSubject

Pair = tuple[ReviewSubject | None, ReviewSubject | None]
Matches = Iterator[tuple[ReviewSubject, ReviewSubject]]


def pairs(old: list[ReviewSubject], new: list[ReviewSubject]) -> list[Pair]:
    """The surest signs come first, and each pairs only what those before it left."""
    earlier: dict[ReviewSubject, ReviewSubject] = {}
    gone, come = old, new
    for match in (_same_place, _same_files, _only_namesakes, _renamed_by_git, _namesakes):
        earlier |= {after: before for before, after in match(gone, come)}
        paired = set(earlier.values())
        gone = [one for one in gone if one not in paired and one.kind in INSTALLABLE]
        come = [one for one in come if one not in earlier and one.kind in INSTALLABLE]
    return [*((earlier.get(one), one) for one in new), *((one, None) for one in old if one not in paired)]


def _same_place(gone: list[ReviewSubject], come: list[ReviewSubject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.path))


def _same_files(gone: list[ReviewSubject], come: list[ReviewSubject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.skill.digest if one.skill else one))


def _only_namesakes(gone: list[ReviewSubject], come: list[ReviewSubject]) -> Matches:
    return _in_order((old, new) for old, new in _alike(gone, come, lambda one: one.name) if len(old) == len(new) == 1)


def _namesakes(gone: list[ReviewSubject], come: list[ReviewSubject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.name))


def _renamed_by_git(gone: list[ReviewSubject], come: list[ReviewSubject]) -> Matches:
    for old, new in _alike(gone, come, lambda _: None):
        by_path = {one.path: one for one in (*old, *new)}
        [differences] = git_diff([(_main_texts(old), _main_texts(new))])
        yield from ((by_path[was], by_path[now]) for was, now, _ in differences if was and now)


def _main_texts(subjects: list[ReviewSubject]) -> dict[str, str]:
    return {
        subject.path: decode(file.read())
        for subject in subjects
        for file in subject.files.values()
        if file.path == subject.main_file and file.is_readable
    }


def _alike(
    gone: list[ReviewSubject], come: list[ReviewSubject], key: Callable[[ReviewSubject], Hashable]
) -> list[tuple[list[ReviewSubject], list[ReviewSubject]]]:
    """The groups of one kind and one key that have members on both sides."""
    old, new = defaultdict(list), defaultdict(list)
    for subject in gone:
        old[subject.kind, key(subject)].append(subject)
    for subject in come:
        new[subject.kind, key(subject)].append(subject)
    return [(old[shared], new[shared]) for shared in old if shared in new]


def _in_order(groups: Iterable[tuple[list[ReviewSubject], list[ReviewSubject]]]) -> Matches:
    return (pair for old, new in groups for pair in zip(old, new, strict=False))
