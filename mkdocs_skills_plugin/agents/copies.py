"""Skill folders copied into an agent's own, as an installer does. The agent sees only a project that holds them."""

from contextlib import suppress
from dataclasses import replace

from ..limits import OverLimit
from ..parsing.document import declared_name
from ..skills.bundle import bundled_paths, folder_of
from ..skills.lookalikes import SKILL_FILE, install_name
from ..tree import Node, Store, Tree, ancestors, basename, join
from .announcement import Announcement
from .place import Place
from .verdicts import shadowed
from .workspace import InstalledSkill, Workspace


class Copies:
    def __init__(self, workspace: Workspace, folder: str) -> None:
        own, self._originals = workspace.mounts[0], dict[str, Place]()
        home = own.tree.resolve(folder) or folder
        by_target = {join(home, _name(skill)): skill for skill in workspace.skills}  # a later one replaces an earlier
        nodes = {path: node for path, node in own.tree.nodes.items() if by_target.keys().isdisjoint(ancestors(path))}
        for target, skill in by_target.items():
            for name, file in _files(skill).items():
                path = join(target, name)
                self._originals[path] = file
                nodes[path] = file.mount.tree.nodes[file.path]._replace(location=path)
        self._own, self._mount = own, replace(own, tree=Tree(nodes, self, own.tree.limits))
        self.workspace = replace(workspace, mounts=[self._mount, *workspace.mounts[1:]])
        self._replaced = [
            shadowed(loser, basename(target), winner)
            for target, skill in by_target.items()
            for winner in [skill.mount.root / skill.lookalike.path]
            for loser in [
                own.root / target / SKILL_FILE,
                *(
                    one.mount.root / one.lookalike.path
                    for one in workspace.skills
                    if len(workspace.skills) > len(by_target) and _name(one) == basename(target)
                ),
            ]
            if loser.is_file() and loser.real != winner
        ]

    def restored(self, announcement: Announcement) -> Announcement:
        """With each verdict about the file that was copied, not about the copy."""
        verdicts = [replace(one, place=self._original(one.place)) for one in announcement.verdicts]
        return replace(
            announcement,
            verdicts=verdicts + self._replaced,
            roots=list(map(self._original, announcement.roots)),
            costs={self._original(place): cost for place, cost in announcement.costs.items()},
        )

    def _original(self, place: Place) -> Place:
        if place.mount is not self._mount:
            return place
        return self._originals.get(place.real.path) or self._own.root / place.path

    def size(self, node: Node) -> int:
        store, stored = self._stored(node)
        return store.size(stored)

    def read(self, node: Node) -> bytes:
        store, stored = self._stored(node)
        return store.read(stored)

    def digest(self, node: Node) -> str:
        store, stored = self._stored(node)
        return store.digest(stored)

    def _stored(self, node: Node) -> tuple[Store, Node]:
        file = self._originals.get(node.location)
        return (file.mount.tree.store, file.mount.tree.nodes[file.path]) if file else (self._own.tree.store, node)


def _name(skill: InstalledSkill) -> str:
    mount, lookalike = skill
    return install_name(declared_name(mount.tree, lookalike.path), lookalike.stem or mount.source)


def _files(skill: InstalledSkill) -> dict[str, Place]:
    """By their names in the skill."""
    mount, lookalike = skill
    top, files = mount.root / (folder_of(mount.tree, lookalike) or ""), {}
    with suppress(OverLimit):
        bundled = (mount.root / path for path in bundled_paths(mount.tree, mount.layout, lookalike))
        files = {file.relative_to(top): file for file in bundled}
    files[basename(lookalike.entrance)] = mount.root / lookalike.path
    return {name: file.real for name, file in files.items() if file.is_file()}
