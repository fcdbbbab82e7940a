"""Why a file in an installed plugin lies outside what the agent reads of it."""

from collections.abc import Sequence

from ..skills.lookalikes import SKILL_FILE, Lookalike
from ..skills.manifest import Declaration
from ..tree import is_within
from .moves import move
from .place import Place
from .verdicts import Status, Verdict
from .workspace import InstalledPlugin


def outside(
    installed: InstalledPlugin, lookalike: Lookalike, roots: Sequence[Place], naming: Declaration | None
) -> Verdict | None:
    """`roots` are the folders of skills that it reads, and `naming` is where more can be named."""
    plugin, top = installed.plugin, installed.root
    file = top.mount.root / next((way for way in lookalike.routes if is_within(way, top.path)), lookalike.entrance)
    is_skill = lookalike.kind == "skill"
    is_in_root = any(is_within(way, root.path) for way in lookalike.routes for root in roots)
    if is_skill and (is_in_root or file.name != SKILL_FILE):
        return None
    key, place = ("skills", file.parent) if is_skill else ("commands", file)
    for other in (manifest.top for manifest in plugin.manifests.values()):
        named = map(plugin.locate, other.paths(key).values())
        if other is not naming and any(is_within(place.path, path) for path in named):
            message = f"Only `{other.manifest.path}` names it, and this agent does not load it from there."
            return Verdict(file, Status.IGNORED, "other-agent", message)
    if is_skill and place != top and (top / "skills" in roots or naming is None):
        message = f"Its plugin's skills are read from `{(top / 'skills').path}`, and it lies elsewhere."
        fix = move(file, top / "skills" / place.name.lstrip(".") / SKILL_FILE).fix
        return Verdict(file, Status.IGNORED, "wrong-folder", message, fix, mistake=True)
    if place == top:
        message = "This agent does not read a SKILL.md at the top of this plugin."
        fix = f"Move it, with its files, to `{(top / 'skills' / plugin.name / SKILL_FILE).path}`."
        return Verdict(file, Status.IGNORED, "no-folder", message, fix, mistake=True)
    where = f" in `{naming.manifest.path}`" if naming else ""
    message = f"Its plugin's `{key}`{where} does not name it, and this agent reads no others."
    fix = f"Add `./{place.relative_to(top)}` to `{key}`{where}."
    return Verdict(file, Status.IGNORED, "not-named", message, fix, mistake=True)
