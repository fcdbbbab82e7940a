"""The site as one marketplace: every plugin, and each library skill as a plugin of its own, pinned to a commit."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..catalog import Catalog, PluginScan, Scan
from ..rules import Severity
from ..skills.plugins import Plugin
from ..skills.skill import Skill
from ..text import encodable, one_line
from ..tree import is_within, join
from .urls import slug, unique_slugs

# What an entry may say in place of a manifest. Its other keys are not passed on.
_COMPONENTS = ("strict", "skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "dependencies")


class Offer(NamedTuple):
    scan: Scan
    item: Plugin | Skill
    folder: str
    entry: dict[str, Any]
    left_out: str  # why, if it is


class SiteMarketplace:
    def __init__(self, name: str, catalog: Catalog) -> None:
        self.name = name
        self.offers = [offer for scan in catalog.first_scans for offer in _offers(scan)]
        self._names = _names([offer for offer in self.offers if not offer.left_out])

    def id_of(self, item: Plugin | Skill) -> str | None:
        """What a person installs it by."""
        return f"{self._names[item]}@{self.name}" if item in self._names else None

    def json(self) -> bytes:
        entries = [
            {"name": self._names[offer.item], **offer.entry, "source": _source(offer)}
            for offer in self.offers
            if not offer.left_out
        ]
        about = {"name": self.name, "owner": {"name": self.name}, "description": f"The skills of {self.name}."}
        return json.dumps(about | {"plugins": entries}, indent=1).encode() + b"\n"


def _offers(scan: Scan) -> Iterator[Offer]:
    for one in scan.shipping.plugins:
        plugin, skills = one.plugin, [scan.skills.get(path) for path in one.paths]
        if skills and not any(skill and skill.is_offered for skill in skills):
            continue
        entry = {key: plugin.entry[key] for key in _COMPONENTS if key in plugin.entry}
        entry |= {key: encodable(plugin.value(key)) for key in ("description", "version") if plugin.value(key)}
        why = _unfit_plugin(one) or _unreachable(scan, plugin.folder or "", list(filter(None, skills)))
        yield Offer(scan, plugin, plugin.folder or "", entry, why)
    for skill in scan.skills.values():
        if skill.in_library and skill.is_offered:
            entry = {"description": encodable(one_line(skill.description)), "strict": False, "skills": ["./"]}
            why = _unfit_skill(scan, skill) or _unreachable(scan, skill.folder or "", [skill])
            yield Offer(scan, skill, skill.folder or "", entry, why)


def _unfit_plugin(one: PluginScan) -> str:
    if one.plugin.folder is None:
        return "It is in another repository. Add that as a source."
    agents = [
        announcement
        for agent, announcement in one.announcements.items()
        if agent.plugins and agent.plugins.adds_by_address
    ]
    errors = [finding for finding in one.findings if finding.severity == Severity.ERROR]
    return errors[0].message if errors and not any(announcement.text for announcement in agents) else ""


def _unfit_skill(scan: Scan, skill: Skill) -> str:
    verdicts = (one for agent, one in scan.installed(skill).items() if agent.plugins and agent.plugins.adds_by_address)
    return next((one.message for one in verdicts if one.rejected_at or one.reason == "wrong-case"), "")


def _unreachable(scan: Scan, folder: str, skills: list[Skill]) -> str:
    snapshot = scan.snapshot
    if not snapshot.address or not snapshot.commit:
        return "Its source has no git URL."
    paths = [path for skill in skills for path in (skill.path, *(file.path for file in skill.files))]
    if not snapshot.tree.is_folder(folder) or not all(map(snapshot.is_committed, [folder] if folder else paths)):
        return "It has files that are not committed."
    if outside := next((path for path in paths if not is_within(path, folder)), None):
        return f"It links to `{outside}`, outside the folder that would be fetched."
    return ""


def _source(offer: Offer) -> dict[str, Any]:
    snapshot = offer.scan.snapshot
    assert snapshot.address
    path = join(snapshot.root, offer.folder)
    where = {"source": "git-subdir", "path": encodable(path)} if path else {"source": "url"}
    return {**where, "url": snapshot.address.url, "sha": snapshot.commit}


def _names(offers: list[Offer]) -> dict[Plugin | Skill, str]:
    """Plugins first, as others may depend on them by name, and originals before copies. A later namesake adds its source."""
    offers = sorted(offers, key=lambda one: (1 + bool(one.item.copy_of)) if isinstance(one.item, Skill) else 0)
    wanted: dict[str, str] = {}
    taken = set()
    for number, offer in enumerate(offers):
        name = slug(offer.item.name)
        wanted[ascii((offer.scan.snapshot.source, offer.folder, offer.item.name, number))] = (
            name if name and name not in taken else f"{offer.scan.snapshot.source}-{name}"
        )
        taken.add(name)
    return dict(zip((offer.item for offer in offers), unique_slugs(wanted, most=64).values(), strict=True))
