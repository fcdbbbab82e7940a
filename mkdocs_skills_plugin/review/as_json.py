"""`diff --format json`. Its fields are public."""

from typing import Any

from ..catalog.as_json import FORMAT, dump
from .headline import headline
from .model import Change, Review


def as_json(review: Review) -> str:
    return dump(
        {
            "format": FORMAT,
            "base": review.base_commit,
            "head": review.head_commit,
            "summary": " ".join(headline(review)),
            "changes": [_change(change) for change in review.changes],
            "sizes": [growth._asdict() for growth in (*(text.growth for text in review.announcements), *review.sizes)],
            "notices": review.notices,
            "gate": [{"word": one.word, "path": one.path, "message": one.message} for one in review.breaches],
        }
    )


def _change(change: Change) -> dict[str, Any]:
    return {
        "source": change.scan.snapshot.source,
        "path": change.skill.path,
        "previous_path": change.before.path if change.before and change.kind == "renamed" else None,
        "kind": change.skill.kind,
        "name": change.skill.name,
        "change": change.kind,
        "owners": change.owners,
        "verdicts": [
            {
                "agent": listener.agent,
                **({"setup": listener.setup} if listener.setup else {}),
                "before": before and before.status,
                "after": after and after.status,
                **({"shortened": True} if after and after.shortened else {}),
            }
            for listener, before, after in change.moves
        ],
        "flags": [{"code": flag.code, "message": flag.message} for flag in change.flags],
        "problems": [{"code": flag.code, "message": flag.message} for flag in change.problems],
        "files": [{"name": file.name, "change": file.change} for file in change.files],
    }
