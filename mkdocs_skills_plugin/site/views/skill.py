"""The page of each skill, and of each of its files that can be read."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ...agents import Agent, Status, Verdict
from ...catalog import Scan
from ...catalog.overrides import successor
from ...skills.bundle import BundledFile
from ...skills.skill import Skill
from ...text import one_line
from ...tree import basename
from ..page import Page
from .context import Context, Link
from .facts import Fact, skill_facts
from .family import Families, Family
from .install import Way, plugin_ways, skill_ways
from .texts import Texts
from .verdicts import FindingView, Outcome, finding_view, outcome, outcomes

_MOST_DEPTH = 8
_MOST_IN_A_FILES_TREE = 100  # on each file's page, so its cost is quadratic


class Given(Struct):
    """What one agent is given for the skill."""

    agent: str
    url: str
    line: str
    typed: str
    is_exact: bool
    is_uncertain: bool


class Explained(Struct):
    outcome: Outcome
    given: list[Given]


class Leaf(Struct):
    name: str
    size: int
    remarks: list[str]
    page: str | None
    download: str | None


class Files(Struct):
    own: Link
    tree: dict[str, Any] | None  # folders are dictionaries, and their names end with a slash
    count: int


class Raw(Struct):
    exact: str
    view: str
    name: str


class SkillPage(Struct):
    name: str
    kind: str
    description: str
    when: str
    source: Link
    state: str | None
    category: Link | None
    note: str | None
    successor: Link | None
    still_told: list[str]  # the agents that still offer a deprecated skill
    mark: Link | None
    agents: dict[str, str]
    verdicts: list[Explained]
    here: list[Outcome]  # for a library's skill, why it is not read in its own repository
    findings: list[FindingView]
    front_matter: str
    is_shipped: bool
    plugin: Link | None
    plugin_ways: list[Way]
    ways: list[Way]
    archive: Link | None
    raw: Raw | None
    family: Family | None
    facts: list[Fact]
    files: Files


class FilePage(Struct):
    name: str
    source: str
    skill: Link
    raw: Raw
    findings: list[FindingView]
    files: Files


def skill_pages(context: Context) -> Iterator[Page]:
    families, current = Families(context), {skill for _, skill in context.catalog.current()}
    for scan in context.catalog.scans:
        texts = Texts(context, scan)
        for skill in scan.skills.values():
            leaves = {file: _leaf(context, scan, texts.page_of(skill, file), file) for file in skill.files}
            data = _skill_page(context, scan, skill, list(leaves.values()), families.of(scan, skill))
            # The site's search finds a skill once, by what an agent would find it by.
            summary = (
                f"{data.description} {data.when} ({scan.snapshot.source})"
                if skill in current and skill.is_offered
                else None
            )
            url = context.urls.skill(scan, skill)
            yield context.page(url, skill.name, "skill.html", data, summary, texts.of_skill(skill))
            files = data.files if len(leaves) <= _MOST_IN_A_FILES_TREE else Files(data.files.own, None, len(leaves))
            for file, leaf in leaves.items():
                if leaf.page:
                    findings = [one for one in data.findings if one.file == file.name]
                    about = FilePage(
                        file.name, scan.label, Link(skill.name, url), _raw(context, scan, file.path), findings, files
                    )
                    yield context.page(
                        leaf.page, f"{file.name} - {skill.name}", "file.html", about, None, texts.of_file(skill, file)
                    )


def _skill_page(context: Context, scan: Scan, skill: Skill, leaves: list[Leaf], family: Family | None) -> SkillPage:
    urls, curation, total = context.urls, skill.curation, len(context.catalog.agents)
    file_pages = {leaf.name: leaf.page for leaf in leaves}
    archive = context.downloads.archive(scan.mount.tree, skill) if skill.is_offered else None
    plugin = (
        next((one for one in scan.shipping.plugins if one.plugin in skill.plugins), None) if skill.plugins else None
    )
    offering = [agent.title for agent, one in scan.leading(skill).items() if one.line or one.status == Status.DEFERRED]
    unread = {agent: one for agent, one in scan.verdicts(skill).items() if one.reason == "in-library"}
    return SkillPage(
        name=skill.name,
        kind=skill.kind,
        description=skill.description,
        when=skill.document.value("when_to_use"),
        source=Link(scan.label, urls.index(source=scan.snapshot.source)),
        state=curation.state,
        category=Link(curation.category, urls.index(category=curation.category)) if curation.category else None,
        note=curation.note,
        successor=_successor(context, scan, skill),
        still_told=offering if curation.state == "deprecated" else [],
        mark=context.marks.get(skill),
        agents=context.agents,
        verdicts=list(_verdicts(context, scan, skill)),
        here=outcomes(unread, total),
        findings=[finding_view(one, file_pages.get(one.file), skill.accepted(*one.words)) for one in skill.findings],
        front_matter=(skill.document.block or "")[:65536],
        is_shipped=skill.is_shipped,
        plugin=Link(one_line(plugin.plugin.name, 100), urls.plugin(scan, plugin.plugin)) if plugin else None,
        plugin_ways=plugin_ways(context, scan, plugin) if plugin and skill.is_offered else [],
        ways=skill_ways(context, scan, skill, archive),
        archive=Link(skill.install_name, archive) if archive else None,
        raw=_raw(context, scan, skill.path) if skill.document.digest else None,
        family=family,
        facts=skill_facts(context, scan, skill),
        files=Files(Link(basename(skill.path), urls.skill(scan, skill)), _nested(leaves), len(leaves)),
    )


def _verdicts(context: Context, scan: Scan, skill: Skill) -> Iterator[Explained]:
    verdicts = scan.leading(skill)
    for one in outcomes(verdicts, len(verdicts)):
        agents = [agent for agent in verdicts if agent.id in one.ids]
        yield Explained(
            one,
            [
                _given(
                    agent, scan.announcements[agent].evidence, context.urls.announcement(scan, agent), verdicts[agent]
                )
                for agent in agents
            ],
        )
    for setup in context.catalog.setups:
        if scan in setup.mounts.values():
            verdict = setup.announcement.verdict(scan.mount.tree, skill.path)
            given = _given(setup.agent, setup.announcement.evidence, context.urls.setup(setup), verdict)
            yield Explained(outcome(verdict, f"Setup {setup.name}", []), [given])


def _given(agent: Agent, evidence: str, url: str, verdict: Verdict) -> Given:
    return Given(agent.title, url, verdict.line, verdict.typed, evidence == "recorded", verdict.uncertain)


def _successor(context: Context, scan: Scan, skill: Skill) -> Link | None:
    if not (name := skill.curation.replaced_by):
        return None
    found = successor(context.catalog, scan, skill)
    return Link(name, context.urls.skill(*found) if found else None)


def _raw(context: Context, scan: Scan, path: str) -> Raw:
    exact = context.downloads.raw(scan.mount.tree, path)
    return Raw(exact, context.downloads.viewable(exact), basename(path))


def _leaf(context: Context, scan: Scan, page: str | None, file: BundledFile) -> Leaf:
    download = context.downloads.raw(scan.mount.tree, file.path) if context.publish_files else None
    remarks = [*(["executable"] if file.is_executable else []), *([file.stand_in.value] if file.stand_in else [])]
    return Leaf(file.name, file.size, remarks, page, download)


def _nested(leaves: list[Leaf]) -> dict[str, Any]:
    top: dict[str, Any] = {}
    for leaf in leaves:
        *folders, name = leaf.name.split("/", _MOST_DEPTH)
        holder = top
        for folder in folders:
            holder = holder.setdefault(folder + "/", {})
        holder[name] = leaf
    return top
