"""Joins snapshots, skills and agents into one model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pathspec import GitIgnoreSpec

from .. import settings as config
from ..agents import Agent, Mount, agent_named
from ..errors import SkillsError, suggest
from ..skills.document import Documents
from ..skills.lookalikes import lookalikes, unreadable_places
from ..skills.manifests import Plugins
from ..skills.owners import Owners
from ..skills.reader import SkillReader
from ..sources import Snapshot
from .choices import choose_agents, known_to, options_for, require_known
from .comparisons import add_comparisons
from .model import Catalog, Listener, Scan, SetupScan, shown
from .needed import needed

__all__ = ["Catalog", "Listener", "Scan", "SetupScan", "build_catalog", "choose_agents", "needed", "shown"]


def build_catalog(
    snapshots: Sequence[Snapshot],
    settings: config.Settings,
    options: Mapping[str, object] | None = None,
    for_review: bool = False,
) -> Catalog:
    """`options` are those of the command line: each goes to every agent that knows it.

    One side of a review may lack a folder that an option names, and `exclude` keeps no bundled file from it.
    """
    agents, options = choose_agents(settings.agents, snapshots), options or {}
    require_known([*agents, *(agent_named(setup.agent) for setup in settings.setups.values())], options)
    documents = Documents()
    scans = [_scan(snapshot, documents, agents, options, for_review) for snapshot in snapshots]
    setups = [_setup(name, setup, scans, options, not for_review) for name, setup in settings.setups.items()]
    catalog = Catalog(agents, scans, setups)
    add_comparisons(catalog)
    return catalog


def _scan(
    snapshot: Snapshot, documents: Documents, agents: list[Agent], options: Mapping[str, object], for_review: bool
) -> Scan:
    mount, owners, is_excluded = _mount(snapshot), Owners(snapshot.repository, snapshot.root), _exclusion(snapshot)
    reader = SkillReader(
        mount.tree, documents, mount.plugins, owners, lambda path: not for_review and is_excluded(path)
    )
    skills = {lookalike.path: reader.read(lookalike, snapshot.source) for lookalike in mount.lookalikes}
    excluded = {path: skills.pop(path) for path in list(skills) if is_excluded(path)}
    announcements = {}
    for agent in agents:
        chosen = options_for(agent, known_to(agent, options), [mount], f"Agent {agent.id}", not for_review)
        announcements[agent] = agent.announce([mount], chosen)
    notices = [f"`{path}` {what}" for path, what in sorted(unreadable_places(mount.tree)) if not is_excluded(path)]
    if snapshot.cached_at:
        notices.append(f"Built offline, from a copy fetched on {snapshot.cached_at:%Y-%m-%d at %H:%M} UTC.")
    return Scan(snapshot, mount, skills, excluded, announcements, owners, notices)


def _mount(snapshot: Snapshot) -> Mount:
    branch, commit = {"type": "branch", "name": snapshot.ref}, {"type": "commit", "sha": snapshot.commit or ""}
    return Mount(
        source=snapshot.source,
        path=f"/workspace/{snapshot.source}",
        tree=snapshot.tree,
        lookalikes=lookalikes(snapshot.tree),
        plugins=Plugins(snapshot.tree),
        web=snapshot.web,
        checkout=None if snapshot.folder else branch if snapshot.is_branch else commit,
    )


def _exclusion(snapshot: Snapshot) -> Callable[[str], bool]:
    try:
        return GitIgnoreSpec.from_lines(snapshot.exclude).match_file
    except ValueError as error:
        raise SkillsError(f"Source `{snapshot.source}`: {error}. Write `exclude` as lines of a .gitignore.") from None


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
