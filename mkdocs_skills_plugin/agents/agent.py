"""What an agent declares. Nothing outside this package names an agent or its folders: it asks one of these."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from ..config import Options
from ..parsing.data_files import Syntax
from ..parsing.front_matter import Reader
from .announcement import Announcement
from .driver import Driver
from .unseen import explain
from .workspace import Workspace


class SettingsFile(NamedTuple):
    path: str  # from a working folder
    modelled: tuple[str, ...] = ()  # the dotted keys that change the listing
    reach: tuple[str, ...] = ()  # the dotted keys that run something, approve something or bring in more
    syntax: Syntax = Syntax.JSON


class PluginSupport(NamedTuple):
    manifests: tuple[str, ...]  # from a plugin's folder, the one that wins first
    marketplaces: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Agent:
    id: str
    title: str
    version: str  # the one that was checked
    evidence: Literal["recorded", "documented"]
    listing: Callable[[Workspace, Any], Announcement]  # with verdicts for the files that it finds
    options: type[Options]
    surroundings: str  # where the text stands in the prompt
    assumptions: tuple[str, ...] = ()

    folders: tuple[str, ...]  # where it looks in a repository; a skill is installed in the first
    command_folders: tuple[str, ...] = ()
    folder_options: tuple[str, ...] = ()  # the options that name folders
    settings: tuple[SettingsFile, ...] = ()
    plugins: PluginSupport | None = None

    signs: tuple[str, ...] = ()  # paths at a repository's root which show that a team uses it
    needs_sign: bool = False  # by default it is chosen only by a sign, not by a folder that it shares with others
    is_fallback: bool = False  # chosen where nothing points to any agent

    reach_reader: Reader | None = None  # how it reads `hooks` and `allowed-tools`, if it obeys them
    reach_in_skill: dict[str, str] = field(default_factory=dict)  # a skill's files that start servers, and their key
    driver: Driver | None = None  # how `verify` runs it

    def announce(self, workspace: Workspace, options: Options) -> Announcement:
        """Every file that looks like a skill gets a verdict."""
        listing = self.listing(workspace, options)
        found = {verdict.place.real for verdict in listing.verdicts}
        unseen = [
            explain(mount, lookalike, listing.roots, self.folders)
            for mount in workspace.mounts
            for lookalike in mount.lookalikes
            if mount.root / lookalike.path not in found
        ]
        return replace(
            listing,
            verdicts=listing.verdicts + unseen,
            evidence=listing.evidence or self.evidence,
            version=listing.version or self.version,
        )
