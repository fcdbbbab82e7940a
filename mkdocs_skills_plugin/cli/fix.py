"""`mkdocs-skills fix`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from ..advice.mending import Mended, mend
from ..advice.patch import patch
from ..catalog import Catalog, build_catalog
from ..rules import Finding, Rule, Severity
from ..sources import Snapshot
from ..text import count, reveal, series, without_ci_commands
from .arguments import agents_option, repo_argument
from .inputs import Inputs
from .output import say, show

_MOST_LEFT = 20


@click.command()
@repo_argument
@agents_option
def fix(repo: str | None, agents: Sequence[str]) -> None:
    """Print a patch for the slips that have one right answer.

    Nothing is written. To apply it, run `mkdocs-skills fix | git apply` at the top of the repository.
    """
    inputs = Inputs(repo, agents=agents)
    with inputs.sources() as sources:
        snapshots = sources.snapshots()
        chosen, patched = _of_one_repository(snapshots), set[str]()
        for snapshot in chosen:

            def build(edited: Snapshot, original: Snapshot = snapshot) -> Catalog:
                return build_catalog([edited if one is original else one for one in snapshots], inputs.settings)

            mended = mend(snapshot, build)
            changes = [one for one in mended.changes if f"{snapshot.root}/{one.path}".lstrip("/") not in patched]
            patched.update(f"{snapshot.root}/{one.path}".lstrip("/") for one in changes)  # sources may overlap
            _write(patch(snapshot, changes))
            for sentence in _remarks(mended):
                say(sentence)
    if others := list(dict.fromkeys(one.source for one in snapshots if one.source not in {it.source for it in chosen})):
        say(f"A patch is for one repository. To mend {series(others, 5)}, give its path or URL to `fix`.")
    if patched:
        say(f"The patch changes {count(len(patched), 'file')}. Pipe it to `git apply` at the top of the repository.")
    else:
        say("There is nothing to patch.")


def _of_one_repository(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """The sources in the first working tree, or failing that the first source."""
    tops = {
        one: one.folder.parts[: len(one.folder.parts) - len(Path(one.root).parts)] for one in snapshots if one.folder
    }
    return [one for one, top in tops.items() if top == next(iter(tops.values()))] or [snapshots[0]]


def _write(data: bytes) -> None:
    if sys.stdout.isatty():
        show(without_ci_commands(reveal(data.decode(errors="surrogateescape").replace("\r\n", "\n"))))
    else:
        sys.stdout.buffer.write(data)  # byte for byte
        sys.stdout.flush()


def _remarks(mended: Mended) -> Iterator[str]:
    yield from mended.withdrawn
    for changes, loss in mended.held_back:
        yield f"Held back: the change to {series([f'`{one.path}`' for one in changes], 2)}, since {loss}."
    held = {change.old for changes, _ in mended.held_back for change in changes}
    left = [f"Left for you: {place}: {text}" for path, place, text in _left(mended) if path not in held]
    yield from left[:_MOST_LEFT]
    if len(left) > _MOST_LEFT:
        yield f"Left for you: {len(left) - _MOST_LEFT:,} more, which `scan` shows."


def _left(mended: Mended) -> Iterator[tuple[str, str, str]]:
    """What still costs a skill or a key, and has no one right answer."""
    for path, skill in mended.scan.skills.items():
        slips = [one for one in skill.findings if _is_slip(one) and not skill.accepted(*one.words)]
        for one in [one for one in slips if one.rule not in (Rule.NOT_LOADED, Rule.FRONT_MATTER_LOST)] or slips[:1]:
            yield path, f"{path}:{one.line}", f"{one.message} {one.fix}"
        verdicts = mended.scan.leading(skill).values()
        if verdict := next((one for one in verdicts if one.mistake and not one.rejected_at), None):
            yield path, path, f"{verdict.message} {verdict.fix}"
    for one in filter(_is_slip, mended.scan.shipping.findings()):
        yield one.file, f"{one.file}:{one.line}", f"{one.message} {one.fix}"


def _is_slip(finding: Finding) -> bool:
    return finding.severity == Severity.ERROR or "spec" in finding.words or finding.rule is Rule.MISSPELT_KEY
