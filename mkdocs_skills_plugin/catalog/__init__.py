"""Joins snapshots, skills and agents into one model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pathspec import GitIgnoreSpec

from .. import settings as config
from ..agents import Agent, Mount, agent_named
from ..errors import SkillsError, suggest
from ..skills.document import Documents
from ..skills.findings import Severity
from ..skills.lookalikes import lookalikes, unreadable_places
from ..skills.manifests import Plugins
from ..skills.owners import Owners
from ..skills.skill import SkillReader
from ..sources import Snapshot
from .choices import choose_agents, known_to, options_for, require_known
from .comparisons import Namesakes, agent_findings
from .model import Catalog, Scan, SetupScan, shown
from .needed import needed

__all__ = ["Catalog", "Scan", "SetupScan", "build_catalog", "choose_agents", "needed", "shown"]


def build_catalog(
    snapshots: Sequence[Snapshot],
    settings: config.Settings,
    options: Mapping[str, object] | None = None,
    check_folders: bool = True,
) -> Catalog:
    """`options` are those of the command line: each goes to every agent that knows it."""
    agents, options = choose_agents(settings.agents, snapshots), options or {}
    require_known([*agents, *(agent_named(setup.agent) for setup in settings.setups.values())], options)
    documents = Documents()
    scans = [_scan(snapshot, documents, agents, options, check_folders) for snapshot in snapshots]
    namesakes = Namesakes((s.snapshot.source, s.snapshot.ref, skill) for s in scans for skill in s.skills.values())
    setups = [_setup(name, setup, scans, options, check_folders) for name, setup in settings.setups.items()]
    for scan in scans:
        _add_findings(scan, namesakes, setups)
    return Catalog(agents, scans, setups)


def _scan(
    snapshot: Snapshot, documents: Documents, agents: list[Agent], options: Mapping[str, object], check: bool
) -> Scan:
    tree, plugins, owners = snapshot.tree, Plugins(snapshot.tree), Owners(snapshot.repository, snapshot.root)
    checkout = (
        {"type": "branch", "name": snapshot.ref}
        if snapshot.is_branch
        else {"type": "commit", "sha": snapshot.commit or ""}
    )
    mount = Mount(
        *(snapshot.source, f"/workspace/{snapshot.source}", tree, lookalikes(tree), plugins, snapshot.web),
        checkout=None if snapshot.folder else checkout,
    )
    reader = SkillReader(tree, documents, plugins, owners)
    skills = {lookalike.path: reader.read(lookalike, snapshot.source) for lookalike in mount.lookalikes}
    try:
        exclude = GitIgnoreSpec.from_lines(snapshot.exclude)
    except ValueError as error:
        raise SkillsError(f"Source `{snapshot.source}`: {error}. Write `exclude` as lines of a .gitignore.") from None
    excluded = {path: skills.pop(path) for path in list(skills) if snapshot.exclude and exclude.match_file(path)}
    announcements = {
        agent: agent.announce(
            [mount], options_for(agent, known_to(agent, options), [mount], f"Agent {agent.id}", check)
        )
        for agent in agents
    }
    notices = [f"`{path}` {what}" for path, what in sorted(unreadable_places(tree)) if not exclude.match_file(path)]
    if snapshot.cached_at:
        notices.append(f"Built offline, from a copy fetched on {snapshot.cached_at:%Y-%m-%d at %H:%M} UTC.")
    return Scan(snapshot, mount, skills, excluded, announcements, owners, notices)


def _setup(name: str, setup: config.Setup, scans: list[Scan], options: Mapping[str, object], check: bool) -> SetupScan:
    agent, subject = agent_named(setup.agent), f"Setup `{name}`"
    mounts: dict[Mount, Scan] = {}
    for wanted in setup.full_mounts() or [config.Mount(scans[0].snapshot.source)]:
        refs = {scan.snapshot.ref: scan for scan in scans if scan.snapshot.source == wanted.source}
        if not refs:
            near = suggest(wanted.source, (scan.snapshot.source for scan in scans))
            raise SkillsError(f"{subject} mounts `{wanted.source}`, which is not a source. {near}")
        if not (scan := refs.get(wanted.ref or next(iter(refs)))):
            raise SkillsError(
                f"{subject} mounts {wanted.source}@{wanted.ref}. Add `{wanted.ref}` to that source's `refs`."
            )
        path = config.tidy(wanted.mount_path or scan.mount.path)
        if any(mount.path == path for mount in mounts):
            raise SkillsError(f"{subject} mounts two repositories at {path}. Give one its own `mount_path`.")
        mounts[replace(scan.mount, path=path)] = scan
    values = setup.options | known_to(agent, options)
    announcement = agent.announce(list(mounts), options_for(agent, values, list(mounts), subject, check))
    return SetupScan(name, agent, mounts, values, announcement)


def _add_findings(scan: Scan, namesakes: Namesakes, setups: list[SetupScan]) -> None:
    order = list(Severity)
    mounting = [setup.announcement for setup in setups if scan in setup.mounts.values()]
    for path, skill in scan.skills.items():
        findings = [
            *skill.findings,
            *agent_findings(skill, scan.verdicts(skill)),
            *(finding for told in mounting for finding in told.verdict(scan.mount.tree, path).findings),
            *namesakes.findings(scan.snapshot.source, scan.snapshot.ref, skill),
        ]
        findings = sorted(dict.fromkeys(findings), key=lambda one: (order.index(one.severity), one.file, one.line))
        scan.skills[path] = replace(skill, findings=tuple(findings))
