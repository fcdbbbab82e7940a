"""`diff --format json`. Its fields are public."""

from typing import Any

from ..review import Change, Review, headline
from .catalog_json import FORMAT, dump


def review_json(review: Review) -> str:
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
                "agent": who.agent,
                **({"setup": who.setup} if who.setup else {}),
                "before": before and before.status,
                "after": after and after.status,
                **({"shortened": True} if after and after.shortened else {}),
            }
            for who, before, after in change.moves
        ],
        "flags": [{"code": flag.code, "message": flag.message} for flag in change.flags],
        "problems": [{"code": flag.code, "message": flag.message} for flag in change.problems],
        "files": [{"name": file.name, "change": file.change} for file in change.files],
    }
