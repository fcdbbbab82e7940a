"""The model that every output reads."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..agents import Agent, Announcement, Mount, Status, Verdict
from ..skills.owners import Owners
from ..skills.skill import Skill
from ..sources import Snapshot
from ..sources.history import Commit, History
from .shipping import Shipping


class Tally(NamedTuple):
    status: Status
    label: str
    number: int


def tally(verdicts: Iterable[Verdict]) -> list[Tally]:
    """A shipped skill counts by its fate once installed, or apart if the agent cannot install it."""
    counts = Counter((verdict.status, verdict.label) for verdict in verdicts)
    return [
        Tally(status, label, counts[status, label])
        for status, label in sorted(counts, key=lambda key: (list(Status).index(key[0]), key[1]))
    ]


@dataclass(frozen=True, eq=False)
class Scan:
    """One source at one ref, and what each agent makes of it."""

    snapshot: Snapshot
    mount: Mount
    skills: dict[str, Skill]  # by real path
    excluded: dict[str, Skill]  # these get no page
    announcements: dict[Agent, Announcement]
    shipping: Shipping
    owners: Owners
    notices: list[str]  # places where skills could be, and which were not read
    is_excluded: Callable[[str], bool]

    @property
    def label(self) -> str:
        return self.snapshot.source if self.snapshot.folder else f"{self.snapshot.source}@{self.snapshot.ref}"

    def verdicts(self, skill: Skill) -> dict[Agent, Verdict]:
        return {
            agent: announcement.verdict(self.mount.tree, skill.path)
            for agent, announcement in self.announcements.items()
        }

    def installed(self, skill: Skill) -> dict[Agent, Verdict]:
        """From each agent that can install it. Empty unless it is in a plugin or a library."""
        return self.shipping.verdicts.get(skill.path, {})

    def leading(self, skill: Skill) -> dict[Agent, Verdict]:
        """The verdict to show first: the installed one, where a skill is only shipped from here."""
        installed = self.installed(skill)
        return {
            agent: installed.get(agent, one) if one.is_shipped else one for agent, one in self.verdicts(skill).items()
        }

    @cached_property
    def history(self) -> History:
        """Read when it is first asked for: a table or a review needs none."""
        snapshot, places = self.snapshot, {skill.place for skill in self.skills.values()}
        return History(
            snapshot.git, snapshot.commit, snapshot.root, places, (*self.mount.layout.skill_folders, "skills")
        )

    def last_change(self, skill: Skill) -> Commit | None:
        return self.history.last_change(skill.place)

    def counts(self, agent: Agent) -> list[Tally]:
        """Of skills, not commands."""
        return tally(self.leading(skill)[agent] for skill in self.skills.values() if skill.kind == "skill")

    @cached_property
    def kinds(self) -> Counter[str]:
        return Counter(skill.kind for skill in self.skills.values())


class Located(NamedTuple):
    """A skill, and the scan that found it."""

    scan: Scan
    skill: Skill

    @property
    def source(self) -> str:
        return self.scan.snapshot.source

    @property
    def key(self) -> tuple[str, str]:
        """The same at every ref."""
        return self.source, self.skill.path


@dataclass(frozen=True, eq=False)
class SetupScan:
    """One agent, configured as a team runs it."""

    name: str
    agent: Agent
    mounts: dict[Mount, Scan]
    options: dict[str, object]
    announcement: Announcement


class AgentOrSetup(NamedTuple):
    """Whose verdict it is: an agent with its default options, or a setup."""

    agent: str
    title: str
    setup: str | None = None
    once_installed: bool = False


def shown(announcement: Announcement, mounts: dict[Mount, Scan]) -> list[tuple[Verdict, Scan, Skill | None]]:
    """Each verdict with its skill, if that has a page. An excluded file appears only if the agent is told of it."""
    rows = []
    for verdict in announcement.verdicts:
        scan, path = mounts[verdict.place.mount], verdict.place.real.path
        if path not in scan.excluded or verdict.status != Status.IGNORED:
            rows.append((verdict, scan, scan.skills.get(path)))
    return rows


@dataclass(frozen=True, eq=False)
class Catalog:
    agents: list[Agent]
    gating: list[Agent]  # those whose verdicts can fail a gate
    scans: list[Scan]
    setups: list[SetupScan]
    warnings: list[str]  # about the options

    def all_verdicts(self, scan: Scan, skill: Skill) -> dict[AgentOrSetup, Verdict]:
        """From each agent, from each once the skill is installed, and from each setup that mounts it."""
        verdicts = {AgentOrSetup(agent.id, agent.title): one for agent, one in scan.verdicts(skill).items()}
        for agent, one in scan.installed(skill).items():
            verdicts[AgentOrSetup(agent.id, f"{agent.title} once installed", once_installed=True)] = one
        for setup in self.setups:
            if scan in setup.mounts.values():
                who = AgentOrSetup(setup.agent.id, f"setup {setup.name}", setup.name)
                verdicts[who] = setup.announcement.verdict(scan.mount.tree, skill.path)
        return verdicts

    def with_skills(self, changed: Callable[[Scan, Skill], Skill]) -> "Catalog":
        """The same catalog with more said of each skill, such as what takes the whole catalog to see."""
        scans = {
            scan: replace(
                scan,
                skills={path: changed(scan, skill) for path, skill in scan.skills.items()},
                excluded={path: changed(scan, skill) for path, skill in scan.excluded.items()},
            )
            for scan in self.scans
        }
        setups = [
            replace(setup, mounts={mount: scans[scan] for mount, scan in setup.mounts.items()}) for setup in self.setups
        ]
        return replace(self, scans=list(scans.values()), setups=setups)

    @cached_property
    def scans_by_source(self) -> dict[str, list[Scan]]:
        scans: dict[str, list[Scan]] = {}
        for scan in self.scans:
            scans.setdefault(scan.snapshot.source, []).append(scan)
        return scans

    @property
    def first_scans(self) -> list[Scan]:
        """Each source at its first ref."""
        return [scans[0] for scans in self.scans_by_source.values()]

    def current(self) -> list[Located]:
        """Each skill once, at the first ref that has it."""
        return [versions[0] for versions in self.versions.values()]

    @cached_property
    def versions(self) -> dict[tuple[str, str], list[Located]]:
        """Each skill at every ref that has it, by its key."""
        versions: dict[tuple[str, str], list[Located]] = {}
        for one in (Located(scan, skill) for scan in self.scans for skill in scan.skills.values()):
            versions.setdefault(one.key, []).append(one)
        return versions

    @cached_property
    def on_disk(self) -> dict[str, Scan]:
        """By source. These are the head of a review."""
        return {scan.snapshot.source: scan for scan in self.scans if scan.snapshot.folder}
