"""A catalog as a table, for `scan`."""

from collections.abc import Iterator

from click import style

from ..agents import Agent, Announcement, Status, Verdict
from ..catalog import Catalog, Scan, Tally, shown, tally
from ..rules import Severity
from ..skills.skill import Skill
from ..text import count, one_line, series, without_ci_commands

_COLOURS = {Status.ANNOUNCED: "green", Status.CAPPED: "yellow", Status.SHADOWED: "yellow", Status.DEFERRED: "cyan"}
_NAME_WIDTH = 40


def catalog_text(catalog: Catalog) -> str:
    parts = ["\n".join(_scan(scan, catalog.agents)) for scan in catalog.scans]
    for setup in catalog.setups:
        rows = shown(setup.announcement, setup.mounts)
        counts = tally(verdict for verdict, _, _ in rows)
        title = style(
            one_line(f"Setup {setup.name}: {series([scan.label for scan in setup.mounts.values()])}"), bold=True
        )
        parts.append(f"{title}\n{_summary(setup.agent, setup.announcement, counts)}")
    return without_ci_commands("\n\n".join(parts) + "\n")


def _scan(scan: Scan, agents: list[Agent]) -> Iterator[str]:
    where = "on disk" if scan.snapshot.folder else (scan.snapshot.commit or "")[:7]
    amounts = [count(scan.kinds[kind], kind) for kind in ("skill", "command") if scan.kinds[kind] or kind == "skill"]
    yield f"{style(one_line(scan.label), bold=True)} ({where}): {series(amounts)}"
    yield from (style(f"! {one_line(notice)}", fg="yellow") for notice in scan.notices)
    if not scan.skills:
        yield f"A skill is a folder with a SKILL.md, such as {agents[0].folders[0]}/NAME/SKILL.md."
        return
    names = {
        path: one_line("/" * (skill.kind == "command") + skill.name, _NAME_WIDTH) for path, skill in scan.skills.items()
    }
    width, widths = max(5, *map(len, names.values())), [max(len(agent.id), 10) for agent in agents]
    heads = (agent.id.ljust(each) for agent, each in zip(agents, widths, strict=True))
    yield "\n" + style("  ".join(["skill".ljust(width), *heads, "path"]), dim=True)
    for path, skill in scan.skills.items():
        cells = (_cell(verdict, each) for verdict, each in zip(scan.verdicts(skill).values(), widths, strict=True))
        yield "  ".join([names[path].ljust(width), *cells, style(one_line(skill.place), dim=True)])
    if any(verdict.shortened for announcement in scan.announcements.values() for verdict in announcement.verdicts):
        yield style("* shortened", dim=True)
    if reasons := list(_reasons(scan)):
        yield "\n" + "\n".join(map(one_line, reasons))
    for skill in scan.skills.values():
        if problems := list(_problems(scan, skill)):
            yield "\n" + style(one_line(skill.path), bold=True)
            yield from (f"  {one_line(problem)}" for problem in problems)
    yield ""
    yield from (_summary(agent, announcement, scan.counts(agent)) for agent, announcement in scan.announcements.items())


def _cell(verdict: Verdict, width: int) -> str:
    colour = "red" if verdict.mistake else _COLOURS.get(verdict.status)
    word = "in plugin" if verdict.is_shipped else verdict.status + "*" * verdict.shortened
    return style(word.ljust(width), fg=colour, dim=not colour or None)


def _reasons(scan: Scan) -> Iterator[str]:
    """Why skills that have no problem are not announced: each reason once, with an example."""
    groups: dict[tuple[Status, str], dict[Skill, dict[Agent, Verdict]]] = {}
    for skill in scan.skills.values():
        for agent, verdict in scan.verdicts(skill).items():
            if verdict.status != Status.ANNOUNCED and not verdict.is_problem:
                groups.setdefault((verdict.status, verdict.reason), {}).setdefault(skill, {})[agent] = verdict
    for skills in groups.values():
        skill, verdicts = next(iter(skills.items()))
        first = next(iter(verdicts.values()))
        agents = series([agent.id for agent, verdict in verdicts.items() if verdict.message == first.message])
        where = "" if first.is_shipped else f" is {first.status} in {agents}"
        others = f" ({len(skills) - 1:,} more like it)" if len(skills) > 1 else ""
        yield f"{skill.name}{where}{others}: {first.message} {first.fix}"


def _problems(scan: Scan, skill: Skill) -> Iterator[str]:
    groups: dict[tuple[Status, str, str], list[str]] = {}
    for agent, verdict in scan.verdicts(skill).items():
        if verdict.is_problem and not verdict.rejected_at:  # a rejection is also a finding
            groups.setdefault((verdict.status, verdict.message, verdict.fix), []).append(agent.id)
    yield from (f"{status} in {series(agents)}: {message} {fix}" for (status, message, fix), agents in groups.items())
    for one in skill.findings:
        if one.severity != Severity.NOTE:
            yield f"{one.severity} {one.code}, {one.file} line {one.line}: {one.message} {one.fix}"


def _summary(agent: Agent, announcement: Announcement, counts: list[Tally]) -> str:
    used, limit, unit = announcement.meter
    statuses = ", ".join(f"{number:,} {label}" for _, label, number in counts) or "no skills"
    size = f"{used:,}{f' of {limit:,}' if limit else ''} {unit}"
    return one_line(
        f"{agent.id}: {statuses}; {size} ({announcement.evidence}). {announcement.warning or ' '.join(announcement.notes if used else ())}"
    )
