"""What the views of one site share."""

from dataclasses import dataclass
from typing import NamedTuple

from ...catalog import Catalog
from ...skills.skill import Skill
from ..contents import Text
from ..downloads import Downloads
from ..installer import InstallerIndex
from ..marketplace import SiteMarketplace
from ..meaning import Meanings
from ..page import Page
from ..renderer import Renderer
from ..urls import Urls


class Link(NamedTuple):
    text: str
    url: str | None = None  # from the site's root
    note: str = ""


@dataclass(frozen=True)
class Context:
    catalog: Catalog
    urls: Urls
    renderer: Renderer
    downloads: Downloads
    installer: InstallerIndex
    marketplace: SiteMarketplace | None
    meanings: Meanings | None
    marks: dict[Skill, Link]  # what the change under review does to a skill
    publish_files: bool
    site_url: str

    def page(
        self, url: str, title: str, template: str, data: object, summary: str | None = None, text: Text | None = None
    ) -> Page:
        return Page(url, title, template, lambda: data, self.renderer, text, summary)

    def top_page(self, name: str, title: str, template: str, data: object, summary: str | None = None) -> Page:
        return Page(self.urls.own(name), title, template, lambda: data, self.renderer, summary=summary, is_in_nav=True)

    @property
    def agents(self) -> dict[str, str]:
        """Their titles, by id."""
        return {agent.id: agent.title for agent in self.catalog.agents}
