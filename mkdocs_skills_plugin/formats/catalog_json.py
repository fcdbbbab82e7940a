"""catalog.json, which `scan --json` also prints. Its fields are public."""

import json
from collections.abc import Callable
from typing import Any

from ..agents import Agent, Announcement, Mount, Verdict
from ..catalog import Catalog, Scan, shown
from ..skills.skill import Skill

FORMAT = 1


def dump(value: object) -> str:
    """ASCII, so that no name can drive a terminal, and paths that are not UTF-8 survive."""
    return json.dumps(value, separators=(",", ":")).replace("\x7f", "\\u007f") + "\n"


def catalog_json(catalog: Catalog, url: Callable[[Scan, Skill], str] | None = None) -> str:
    snapshots = [
        {
            "source": scan.snapshot.source,
            "ref": scan.snapshot.ref,
            "commit": scan.snapshot.commit,
            "notices": scan.notices,
            "skills": [
                _skill(scan, skill) | ({"url": url(scan, skill)} if url else {}) for skill in scan.skills.values()
            ],
            "announcements": [
                _announcement(agent, announcement, {scan.mount: scan}, False)
                for agent, announcement in scan.announcements.items()
            ],
        }
        for scan in catalog.scans
    ]
    setups = [
        {
            "name": setup.name,
            "mounts": [
                {"source": mount.source, "ref": scan.snapshot.ref, "mount_path": mount.path}
                for mount, scan in setup.mounts.items()
            ],
            "announcement": _announcement(setup.agent, setup.announcement, setup.mounts, True),
        }
        for setup in catalog.setups
    ]
    return dump({"format": FORMAT, "snapshots": snapshots, "setups": setups})


def _skill(scan: Scan, skill: Skill) -> dict[str, Any]:
    change = scan.last_change(skill)
    return {
        "path": skill.path,
        "kind": skill.kind,
        "name": skill.name,
        "description": skill.description,
        "plugin": skill.plugin,
        "owners": skill.owners,
        "files": [file.name for file in skill.files],
        "digest": skill.digest,
        "changed": change and change.date,
        "findings": [
            {
                "code": one.code,
                "severity": one.severity,
                "message": one.message,
                "fix": one.fix,
                "line": one.line,
                "file": one.file or None,
            }
            for one in skill.findings
        ],
    }


def _announcement(
    agent: Agent, announcement: Announcement, mounts: dict[Mount, Scan], is_setup: bool
) -> dict[str, Any]:
    return {
        "agent": agent.id,
        "version": announcement.version,
        "evidence": announcement.evidence,
        "text": announcement.text,
        "size": announcement.meter._asdict(),
        "warning": announcement.warning or None,
        "notes": announcement.notes,
        "lists": announcement.lists,
        "entries": [
            ({"source": scan.snapshot.source} if is_setup else {}) | _entry(verdict)
            for verdict, scan, _ in shown(announcement, mounts)
        ],
    }


def _entry(verdict: Verdict) -> dict[str, Any]:
    return {
        "path": verdict.place.path,
        "skill": verdict.place.real.path,
        "status": verdict.status,
        "reason": verdict.reason,
        "message": verdict.message,
        "fix": verdict.fix or None,
        "trigger": verdict.trigger or None,
        "shortened": verdict.shortened,
        "uncertain": verdict.uncertain,
    }
