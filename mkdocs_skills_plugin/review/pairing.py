"""Which subject at the base became which at the head."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from ..text import decode
from .git_diff import git_diff
from .subject import INSTALLABLE, Subject

Pair = tuple[Subject | None, Subject | None]
Matches = Iterator[tuple[Subject, Subject]]


def pairs(old: list[Subject], new: list[Subject]) -> list[Pair]:
    """The surest signs come first, and each pairs only what those before it left."""
    earlier: dict[Subject, Subject] = {}
    gone, come = old, new
    for match in (_same_place, _same_files, _only_namesakes, _renamed_by_git, _namesakes):
        earlier |= {after: before for before, after in match(gone, come)}
        paired = set(earlier.values())
        gone = [one for one in gone if one not in paired and one.kind in INSTALLABLE]
        come = [one for one in come if one not in earlier and one.kind in INSTALLABLE]
    return [*((earlier.get(one), one) for one in new), *((one, None) for one in old if one not in paired)]


def _same_place(gone: list[Subject], come: list[Subject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.path))


def _same_files(gone: list[Subject], come: list[Subject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.skill.digest if one.skill else one))


def _only_namesakes(gone: list[Subject], come: list[Subject]) -> Matches:
    return _in_order((old, new) for old, new in _alike(gone, come, lambda one: one.name) if len(old) == len(new) == 1)


def _namesakes(gone: list[Subject], come: list[Subject]) -> Matches:
    return _in_order(_alike(gone, come, lambda one: one.name))


def _renamed_by_git(gone: list[Subject], come: list[Subject]) -> Matches:
    for old, new in _alike(gone, come, lambda _: None):
        by_path = {one.path: one for one in (*old, *new)}
        [differences] = git_diff([(_main_texts(old), _main_texts(new))])
        yield from ((by_path[was], by_path[now]) for was, now, _ in differences if was and now)


def _main_texts(subjects: list[Subject]) -> dict[str, str]:
    return {
        subject.path: decode(file.read())
        for subject in subjects
        for file in subject.files.values()
        if file.path == subject.main_file and file.is_readable
    }


def _alike(
    gone: list[Subject], come: list[Subject], key: Callable[[Subject], Hashable]
) -> list[tuple[list[Subject], list[Subject]]]:
    """The groups of one kind and one key that have members on both sides."""
    groups: dict[Hashable, tuple[list[Subject], list[Subject]]] = {}
    for side, subjects in enumerate((gone, come)):
        for subject in subjects:
            groups.setdefault((subject.kind, key(subject)), ([], []))[side].append(subject)
    return [(old, new) for old, new in groups.values() if old and new]


def _in_order(groups: Iterable[tuple[list[Subject], list[Subject]]]) -> Matches:
    return (pair for old, new in groups for pair in zip(old, new, strict=False))
