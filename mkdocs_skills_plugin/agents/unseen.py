"""Why an agent never found a file, and what would make it."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from ..skills.lookalikes import SKILL_FILE, Lookalike, is_skill_file
from ..tree import basename, is_within, join, parent
from .place import Mount, Place
from .verdicts import Status, Verdict
from .workspace import Workspace

_ANY_AGENTS_FOLDER = re.compile(r"(?:^|/)([._][\w-]+/skills?)/")  # also of agents that are not modelled


def explain(
    mount: Mount, lookalike: Lookalike, roots: Sequence[Place], folders: tuple[str, ...], workspace: Workspace
) -> Verdict:
    own = [
        (route, root.path)
        for route in lookalike.routes
        for root in roots
        if root.mount is mount and is_within(route, root.path)
    ]
    path, root = own[0] if own else (lookalike.entrance, None)
    place = Place(mount, path)
    name = place.parent.name if is_skill_file(path) else basename(path)[:-3]
    home = root or next((one.path for one in roots if one.mount is mount and one.path.endswith(folders[0])), folders[0])
    proper = f"{home}/{name}/{SKILL_FILE}"

    def ignored(reason: str, message: str, fix: str, mistake: bool = True) -> Verdict:
        return Verdict(place, Status.IGNORED, reason, message, fix, mistake=mistake)

    if not place.is_file():
        message = "It is a link that leads nowhere, or out of the repository, where the catalog does not follow."
        fix = "Point it at a file in the repository."
        return Verdict(place, Status.IGNORED, "broken-symlink", message, fix, uncertain=True, mistake=True)
    parts = mount.layout.split(path)
    is_installed = any(one.plugin in lookalike.plugins for one in workspace.plugins)
    if lookalike.plugins and not is_installed and root is None:
        message = f"It ships in the plugin `{lookalike.plugins[0].declared_name}`, and is not read in this repository."
        return ignored("in-plugin", message, "", False)
    if lookalike.kind == "command":
        if root and mount.layout.is_command(root + "/"):
            message = "Commands end in `.md`, lie outside `node_modules`, and have no SKILL.md beside them."
            return ignored("not-a-command", message, "Rename or move it, if it is meant as a command.", False)
        message = f"It is a Claude Code command, in a folder that this agent does not read: `{parent(path)}`."
        return ignored(
            "command", message, f"To share it, make it a skill at `{folders[0]}/{name}/{SKILL_FILE}`.", False
        )
    if not is_skill_file(path):
        return ignored(
            "loose-file", "A skill is a folder that holds a SKILL.md, not a loose file.", f"Move it to `{proper}`."
        )
    if basename(path) != SKILL_FILE:
        fix = f"Rename it: {_command(['git', 'mv', path, join(parent(path), SKILL_FILE)])}"
        return ignored("wrong-case", f"The file must be named SKILL.md, not {basename(path)}.", fix)
    if root is not None:
        reason, message = _passed_over(place, Place(mount, root))
        folder = name.lstrip(".") if parent(path) != root else "NAME"
        return ignored(reason, message, f"Move it to `{root}/{folder}/{SKILL_FILE}`.")
    make = [] if (mount.root / home).is_folder() else [["mkdir", "-p", home]]
    link = _command(*make, ["ln", "-s", posixpath.relpath("/" + parent(path), "/" + home), f"{home}/{name}"])
    if is_installed:
        fix = f"Move it to `{join(lookalike.plugins[0].folder or '', 'skills')}/{name}/{SKILL_FILE}`."
        return ignored("wrong-folder", "Its plugin does not load skills from that folder.", fix)
    if lookalike.in_library:
        message = "It is in a library, to be installed, and is not read in this repository."
        return ignored("in-library", message, f"To use it here too, link it: {link}" if parent(path) else "", False)
    if parts and parts.folder in folders:
        is_started_here = any(one.mount is mount for one in roots)
        start = (parts.above or ".") if is_started_here else join(mount.path, parts.above)
        message = f"It is read only when the agent starts in `{start}`."
        return ignored("other-working-folder", message, f"Start it there, or move the skill to `{proper}`.", False)
    for route in lookalike.routes:
        if other := _ANY_AGENTS_FOLDER.search(route):
            return ignored(
                "other-agent", f"This agent does not read `{other[1]}`.", f"To share it, link it: {link}", False
            )
    where = " or ".join(f"`{folder}`" for folder in folders)
    fix = f"Move it to `{proper}`" + (f", or link it: {link}" if parent(path) else ".")
    return ignored("wrong-folder", f"It is not in a folder that this agent reads: {where}.", fix)


def _passed_over(file: Place, root: Place) -> tuple[str, str]:
    between = [folder for folder in file.parent.upward() if len(folder.path) > len(root.path)]
    if not between:
        return "no-folder", "It lies in the skills folder itself, and needs a folder of its own."
    if holder := next((folder for folder in [*between[1:], root] if (folder / SKILL_FILE).is_file()), None):
        return "inside-skill", f"It lies inside another skill, `{holder.path}`, and counts as one of its files."
    if any(folder.name.startswith(".") or folder.name == "node_modules" for folder in between):
        return "skipped-folder", "This agent skips folders such as dot folders and `node_modules`."
    return "too-deep", f"It is {len(between)} folders below `{root.path}`, deeper than this agent looks."


def _command(*steps: list[str]) -> str:
    return f"`{' && '.join(map(shlex.join, steps))}`"
