"""Which setups a change can touch. Their other mounts are the same on both sides, at the refs that the settings give."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..config import MountOption, Settings, Setup
from ..errors import SkillsError
from ..sources import Snapshot
from ..text import code_span


class AllSources(NamedTuple):
    names: Sequence[str]  # in the order of the settings
    read: Callable[[str], list[Snapshot]]  # called only for one that a touched setup mounts


class Reviewable(NamedTuple):
    setups: dict[str, Setup]
    held: list[Snapshot]
    skipped: list[str]  # a sentence for each setup whose other mounts could not be read


def reviewable_setups(settings: Settings, changed: Collection[str], sources: AllSources) -> Reviewable:
    setups, skipped = {}, []
    read: dict[str, list[Snapshot]] = {}
    held: dict[Snapshot, None] = {}
    for name, setup in settings.setups.items():
        mounts = setup.full_mounts() or [MountOption(sources.names[0])]
        others = [mount for mount in mounts if mount.source not in changed]
        if len(others) == len(mounts):
            continue
        try:
            for mount in others:
                if mount.source not in sources.names:
                    raise SkillsError(f"It mounts {code_span(mount.source)}, which is not a source.")
                read[mount.source] = read.get(mount.source) or sources.read(mount.source)
        except SkillsError as error:
            skipped.append(f"The setup {code_span(name)} was not reviewed. {error}")
            continue
        for mount in others:
            first, *rest = read[mount.source]
            held |= dict.fromkeys([first, *(one for one in rest if one.ref == mount.ref)])
        setups[name] = replace(setup, mounts=tuple(one if one in others else replace(one, ref=None) for one in mounts))
    return Reviewable(setups, list(held), skipped)
