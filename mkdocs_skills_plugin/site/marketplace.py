"""The site as one marketplace: every plugin, and each library skill as a plugin of its own, pinned to a commit."""

import json
from typing import Any

from ..catalog import Catalog
from ..parsing.data_files import mapping, string
from ..skills.plugins import Plugin
from ..skills.skill import Skill
from ..text import encodable
from ..tree import join
from .offers import Offer, offers
from .urls import slug, unique_slugs


class SiteMarketplace:
    def __init__(self, name: str, catalog: Catalog) -> None:
        found = [offer for scan in catalog.first_scans for offer in offers(scan)]
        self.name, self._names = name, _names([offer for offer in found if not offer.left_out])
        sources = {self._names[offer.item]: offer.scan for offer in found if not offer.left_out}
        self.offers = []
        for offer in found:
            # Here that name would lead to nothing, or to another team's plugin.
            if lost := [name for name in _dependencies(offer) if sources.get(name) is not offer.scan]:
                offer = offer._replace(
                    left_out=offer.left_out or f"It depends on `{lost[0]}`, which is not offered under that name."
                )
                self._names.pop(offer.item, None)
            self.offers.append(offer)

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


def _source(offer: Offer) -> dict[str, Any]:
    snapshot = offer.scan.snapshot
    assert snapshot.address
    path = join(snapshot.root, offer.folder)
    where = {"source": "git-subdir", "path": encodable(path)} if path else {"source": "url"}
    return {**where, "url": snapshot.address.url, "sha": snapshot.commit}


def _dependencies(offer: Offer) -> list[str]:
    """Those in its own marketplace."""
    declarations = offer.item.declarations if isinstance(offer.item, Plugin) else []
    lists = [listed for one in declarations if isinstance(listed := one.values.get("dependencies"), list)]
    names = [
        string(mapping(one).get("name", one)) for listed in lists for one in listed if "marketplace" not in mapping(one)
    ]
    return [name for name in names if name and "@" not in name]


def _names(offered: list[Offer]) -> dict[Plugin | Skill, str]:
    """Plugins have the first claim on a name, then originals. A later namesake gets its source as a prefix."""
    offered = sorted(
        offered, key=lambda one: (isinstance(one.item, Skill), isinstance(one.item, Skill) and bool(one.item.copy_of))
    )
    wanted: dict[str, str] = {}
    taken = {""}
    for offer in offered:
        source, name = offer.scan.snapshot.source, slug(offer.item.name) or offer.item.name
        key = ascii((source, offer.folder, offer.item.name))
        wanted[f"{key}{len(wanted)}" if key in wanted else key] = f"{source}-{name}" if name in taken else name
        taken.add(name)
    return dict(zip((offer.item for offer in offered), unique_slugs(wanted, most=64).values(), strict=True))
