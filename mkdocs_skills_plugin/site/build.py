"""A catalog becomes a list of pages and files."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from markupsafe import Markup

from ..agents import AGENTS, Agent, Announcement, Mount
from ..catalog import Catalog, Scan, SetupScan, shown
from ..config import Settings
from ..formats.catalog_json import catalog_json
from ..review import Review, headline
from ..text import encodable
from ..tree import tidy
from .contents import Contents
from .downloads import Downloads
from .environment import Templates
from .onboarding import tours
from .page import Body, Page
from .rows import change_marks, grouped, rows, totals
from .skill_pages import SkillPages
from .urls import Urls, rooted


class Site:
    def __init__(
        self,
        catalog: Catalog,
        review: Review | None,
        settings: Settings,
        home: Path,
        directory_urls: bool,
        site_url: str | None,
    ) -> None:
        self.catalog = catalog
        self.urls = urls = Urls(catalog, tidy(settings.path), directory_urls)
        marks = change_marks(catalog, review)
        self.rows = rows(catalog.scans, marks)
        downloads = Downloads(catalog, urls, settings.publish_files)
        self.files: dict[str, Callable[[], bytes]] = downloads.files
        install_folders: dict[str, list[str]] = {}
        for agent in AGENTS.values():
            install_folders.setdefault(agent.folders[0], []).append(agent.title)
        self._templates = Templates(
            home / settings.templates if settings.templates else None,
            {
                "catalog": catalog,
                "review": review,
                "marks": marks,
                "urls": urls,
                "href": lambda url: Markup(urls.href(url)),
                "asset": lambda name: Markup(self._assets[name]),
                "grouped": grouped,
                "install_folders": install_folders,
                "publish_files": settings.publish_files,
                "site_url": (site_url or "SITE_URL").rstrip("/"),
            },
        )
        self._assets: dict[str, str] = {name: self._asset(name) for name in ("skills.css", "skills.js")}
        contents = Contents(catalog, urls, downloads, settings.publish_files, settings.cache(home))
        skill_pages = SkillPages(catalog, urls, downloads, contents, settings.publish_files, self.render)
        self.pages = [*self._overviews(review), *self._announcements(), *skill_pages.pages()]
        self.files[urls.own("catalog.json")] = lambda: catalog_json(
            catalog, lambda *place: urls.public(urls.skill(*place))
        ).encode()

    def render(self, template: str, page_url: str, **values: object) -> str:
        return rooted(self._templates.render(template, **values), page_url)

    def _asset(self, name: str) -> str:
        data, url = self._templates.asset(name), self.urls.own(f"assets/{name}")
        self.files[url] = lambda: data
        return f"{self.urls.href(url)}?{hashlib.sha256(data).hexdigest()[:8]}"

    def _page(self, url: str, title: str, template: str, summary: str | None = None, /, **values: object) -> Page:
        return Page(
            url,
            title,
            lambda: Body(self.render(template, url, **values)),
            summary,
            is_in_nav=url.count("/") <= self.urls.own().count("/") + 1,
        )

    def _overviews(self, review: Review | None) -> Iterator[Page]:
        own = self.urls.own
        yield self._page(
            own(),
            "Catalog",
            "index.html",
            "Every skill, with its status in each agent.",
            rows=self.rows,
            totals=totals(self.rows),
        )
        if review:
            yield self._page(own("review/"), "Review", "review.html", headline=headline(review))
        summary = "The skills that this team has, how to call them, whom to ask, and how to add one."
        yield self._page(own("start/"), "Start here", "start.html", summary, tours=tours(self.catalog))
        yield self._page(
            own("announcements/"), "Announcements", "announcements.html", "The text that each agent is given."
        )
        if len(self.catalog.agents) > 1:
            yield self._page(
                own("compare/"), "Compare agents", "compare.html", "Where agents disagree.", rows=self.rows
            )

    def _announcements(self) -> Iterator[Page]:
        for scan in self.catalog.scans:
            for agent, announcement in scan.announcements.items():
                yield self._announcement(
                    self.urls.announcement(scan, agent), agent, announcement, {scan.mount: scan}, None
                )
        for setup in self.catalog.setups:
            yield self._announcement(self.urls.setup(setup), setup.agent, setup.announcement, setup.mounts, setup)

    def _announcement(
        self, url: str, agent: Agent, announcement: Announcement, mounts: dict[Mount, Scan], setup: SetupScan | None
    ) -> Page:
        self.files[text_url := url[:-1] + ".txt"] = partial(str.encode, encodable(announcement.text))
        title = f"{agent.title}: {setup.name if setup else next(iter(mounts.values())).label}"
        values = {
            "agent": agent,
            "announcement": announcement,
            "mounts": mounts,
            "setup": setup,
            "text_url": text_url,
            "entries": shown(announcement, mounts),
        }
        return self._page(url, title, "announcement.html", None, title=title, **values)
