"""`diff --format json`. Its fields are public."""

from typing import Any

from ..gate import Concern
from ..review import Change, FileChange, Growth, Move, Review, headline
from .catalog_json import FORMAT, dump


def review_json(review: Review) -> str:
    return dump(
        {
            "format": FORMAT,
            "base": review.base_commit,
            "head": review.head_commit,
            "summary": " ".join(headline(review)),
            "changes": [_change(change) for change in review.changes],
            "sizes": [_growth(growth) for growth in review.growths],
            "not_reviewed": review.unreviewed.paths,
            "notices": review.notices,
            "gate": [{"word": one.word, "path": one.path, "message": one.message} for one in review.breaches],
        }
    )


def _change(change: Change) -> dict[str, Any]:
    return {
        "source": change.source,
        "path": change.subject.path,
        "previous_path": change.previous_path,
        "kind": change.subject.kind,
        "name": change.subject.name,
        "change": change.kind,
        "owners": change.owners,
        "verdicts": [_move(move) for move in change.moves],
        "flags": [_concern(flag) for flag in change.flags],
        "problems": [_concern(problem) for problem in change.problems],
        "files": [_file(file) for file in change.files],
    }


def _move(move: Move) -> dict[str, Any]:
    who, before, after = move.who, move.before, move.after
    return {
        "agent": who.agent,
        **({"setup": who.setup} if who.setup else {}),
        **({"installed": True} if who.once_installed else {}),
        "before": before and before.status,
        "after": after and after.status,
        **({"shortened": True} if after and after.shortened else {}),
        **({"uncertain": True} if move.is_uncertain else {}),
    }


def _concern(one: Concern) -> dict[str, Any]:
    return {"code": one.code, "message": one.text, "path": one.path, "line": one.line, "accepted": one.accepted}


def _file(file: FileChange) -> dict[str, Any]:
    renamed = {"previous_name": file.previous_name} if file.change == "renamed" else {}
    return {"name": file.name, "change": file.change, **renamed, **({"note": file.note} if file.note else {})}


def _growth(growth: Growth) -> dict[str, Any]:
    sizes = {"label": growth.label, "before": growth.before, "after": growth.after, "unit": growth.unit}
    return sizes | ({"budget": growth.budget._asdict()} if growth.budget else {})
