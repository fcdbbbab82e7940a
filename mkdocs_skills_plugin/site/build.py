"""A catalog becomes a list of pages and files."""

from pathlib import Path

from ..catalog import Catalog, PluginScan, Scan
from ..config import Settings
from ..formats.catalog_json import catalog_json
from ..rendering.cache import Cache
from ..review import Review, headline
from ..skills.skill import Skill
from ..tree import tidy
from .downloads import Downloads
from .installer import InstallerIndex
from .marketplace import SiteMarketplace
from .meaning import Meanings
from .page import File
from .renderer import Renderer
from .urls import Urls
from .views.announcements import announcement_pages
from .views.changes import changes_page
from .views.compare import compare_page
from .views.context import Context
from .views.index import index_page
from .views.plugins import plugin_pages
from .views.review import review_marks, review_page
from .views.rows import rows
from .views.skill import skill_pages
from .views.start import start_page


class Site:
    """Making one renders nothing and starts nothing: a page's body and a file's bytes are made when asked for."""

    def __init__(
        self,
        catalog: Catalog,
        review: Review | None,
        settings: Settings,
        home: Path,
        directory_urls: bool,
        site_url: str | None,
        links_stylesheet: bool = True,  # false: the generator puts `stylesheet` in each page's head
    ) -> None:
        self.catalog, self.review = catalog, review
        self.urls = urls = Urls(catalog, tidy(settings.path), directory_urls)
        site_url, overrides = (
            (site_url or "SITE_URL").rstrip("/"),
            home / settings.templates if settings.templates else None,
        )
        self._cache = Cache(settings.cache(home))
        self.renderer = renderer = Renderer(urls, overrides, self._cache, site_url, links_stylesheet)
        self.stylesheet = renderer.assets["skills.css"]
        downloads = Downloads(urls, settings.publish_files, self._cache)
        context = Context(
            catalog=catalog,
            urls=urls,
            renderer=renderer,
            downloads=downloads,
            installer=InstallerIndex(catalog, urls, downloads),
            marketplace=SiteMarketplace(settings.marketplace, catalog) if settings.marketplace else None,
            meanings=Meanings(model, home, settings.offline, self._cache) if (model := settings.search_model) else None,
            marks=review_marks(catalog, review, urls),
            publish_files=settings.publish_files,
            site_url=site_url,
        )
        self.rows = rows(context)
        index, index_files = index_page(
            context, self.rows, headline(review)[0] if review and not review.is_empty else None
        )
        changes, feed = changes_page(context)
        self.pages = renderer.pages = [
            index,
            *([review_page(context, review)] if review else []),
            start_page(context, self.rows),
            *plugin_pages(context, self.rows),
            *changes,
            *announcement_pages(context),
            *([compare_page(context)] if len(catalog.agents) > 1 else []),
            *skill_pages(context),
        ]
        self.files = renderer.files | renderer.kept(index_files | feed) | downloads.files | context.installer.files
        self.files[urls.own("catalog.json")] = File(lambda: catalog_json(catalog, self._url).encode())
        if context.marketplace:
            self.files[urls.own("marketplace.json")] = File(context.marketplace.json)

    def start(self) -> None:
        """Call it if every body will be asked for: those that have changed are begun on other cores."""
        self.renderer.start(page for page in self.pages if page.text and not self.renderer.is_kept(page))

    def close(self) -> None:
        """Keeps what was made for the next build."""
        self.renderer.close()
        self._cache.close()

    def _url(self, scan: Scan, item: Skill | PluginScan) -> str:
        return self.urls.public(
            self.urls.skill(scan, item) if isinstance(item, Skill) else self.urls.plugin(scan, item.plugin)
        )
