"""What one agent does with one file, and why."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import TypeVar

from ..edits import Edit, Rewrite
from ..limits import OverLimit
from ..parsing.front_matter import FrontMatter
from ..parsing.header import read_header
from ..rules import Finding
from ..text import decode
from .place import Place

T = TypeVar("T")
_UNPARSED = ("no-front-matter", "invalid-yaml", "unresolved-alias")


class Status(StrEnum):
    """From the most an agent can be told of a skill to the least."""

    ANNOUNCED = "announced"
    CAPPED = "capped"
    DEFERRED = "deferred"
    HIDDEN = "hidden"
    SHADOWED = "shadowed"
    IGNORED = "ignored"


@dataclass(frozen=True, slots=True)
class Verdict:
    place: Place  # the path that the agent used
    status: Status
    reason: str  # a stable code
    message: str
    fix: str = ""
    _: KW_ONLY
    name: str = ""  # what the agent calls it
    line: str = ""  # its entry in the text
    typed: str = ""  # what a person types to call it
    trigger: str = ""  # the files that bring in a deferred skill
    shortened: bool = False
    uncertain: bool = False  # an assumption, or a race in the agent, decides it
    mistake: bool = False  # ignored, and plainly not on purpose
    rejected_at: int = 0  # found, and refused for what is on this line
    findings: tuple[Finding, ...] = ()
    edit: Edit | None = None  # the fix, if there is one right answer
    once_installed: bool = False  # its fate in an empty project, not in its own repository

    @property
    def is_problem(self) -> bool:
        return self.mistake or self.status in (Status.CAPPED, Status.SHADOWED)

    @property
    def label(self) -> str:
        """Its status, as a person should read it."""
        if self.is_shipped:
            return "in a plugin" if self.reason == "in-plugin" else "in a library"
        return f"{self.status} once installed" if self.once_installed else self.status.value

    @property
    def is_for_elsewhere(self) -> bool:
        """Ignored, because it is meant for another agent, or for one that starts in another folder."""
        return not self.mistake and self.reason in ("other-agent", "other-working-folder", "command")

    @property
    def is_shipped(self) -> bool:
        """Ignored in its own repository, because it is meant to be installed elsewhere."""
        return self.reason in ("in-plugin", "in-library")


def announced(place: Place, name: str, line: str, cut: str = "", typed: str = "", uncertain: bool = False) -> Verdict:
    """`cut` says how the description was shortened, if it was."""
    reason, message = ("shortened", f"Listed, but {cut}.") if cut else ("listed", "Listed when the agent starts.")
    fix = "Put what matters first, or shorten the description." if cut else ""
    return Verdict(
        place,
        Status.ANNOUNCED,
        reason,
        message,
        fix,
        name=name,
        line=line,
        typed=typed,
        shortened=bool(cut),
        uncertain=uncertain,
    )


def hidden(place: Place, name: str, reason: str, message: str, typed: str = "") -> Verdict:
    return Verdict(place, Status.HIDDEN, reason, message, name=name, typed=typed)


def manual(place: Place, name: str, typed: str) -> Verdict:
    return hidden(place, name, "manual", "`disable-model-invocation` keeps it from the model.", typed)


def deferred(place: Place, name: str, reason: str, trigger: str, typed: str = "") -> Verdict:
    message = f"Appears once the agent reads a file {'under' if reason == 'subtree' else 'that matches'} `{trigger}`."
    return Verdict(place, Status.DEFERRED, reason, message, name=name, trigger=trigger, typed=typed)


def shadowed(place: Place, name: str, winner: Place, uncertain: bool = False) -> Verdict:
    where = winner.path if winner.mount is place.mount else winner.absolute
    message = (
        f"`{where}` has the same name, `{name}`, and {'may win: the agent does not say' if uncertain else 'wins'}."
    )
    return Verdict(
        place, Status.SHADOWED, "same-name", message, "Rename or remove one.", name=name, uncertain=uncertain
    )


class Rejected(Exception):
    """The agent found the file and refuses it. `key` is the key of the front matter that is at fault."""

    def __init__(
        self,
        reason: str,
        message: str,
        fix: str,
        uncertain: bool = False,
        line: int = 1,
        *,
        key: str = "",
        needs: type | None = None,  # `str` or `bool`, if the key's value is of another type
        edit: Edit | None = None,
    ) -> None:
        self.reason, self.message, self.fix, self.uncertain, self.line = reason, message, fix, uncertain, line
        self.key, self.needs, self.edit = key, needs, edit

    def verdict(self, place: Place) -> Verdict:
        """Where the file has a slip that explains the refusal, the advice is that of the slip's own finding."""
        fix, line, edit = self._advice(place) or (self.fix, self.line, self.edit)
        return Verdict(
            place,
            Status.IGNORED,
            self.reason,
            self.message,
            fix,
            uncertain=self.uncertain,
            mistake=True,
            rejected_at=line,
            edit=edit,
        )

    def _advice(self, place: Place) -> tuple[str, int, Edit | None] | None:
        if self.reason == "byte-order-mark":
            first = place.text().partition("\n")[0].removesuffix("\r")
            return self.fix, 1, Rewrite(1, (f"\ufeff{first}",), (first,))
        if not (self.key or self.reason in _UNPARSED):
            return None
        header = read_header(decode(place.read()), place.mount.tree.limits)
        if slip := header.slip(self.key, self.line):
            return slip.fix, slip.line, slip.edit
        if not (field := header.fields.get(self.key)):
            return None
        fix, edit = field.as_type(self.needs) if self.needs else (self.fix, self.edit)
        return fix, field.line, edit


def missing(key: str) -> Rejected:
    return Rejected(f"no-{key}", f"It needs a `{key}` that is text.", f"Add `{key}:`.", key=key, needs=str)


def require_yaml(matter: FrontMatter) -> None:
    if matter.error:
        message = f"Its front matter does not parse: {matter.error} (line {matter.error.line + 2})."
        raise Rejected("invalid-yaml", message, "Mend that line.", line=matter.error.line + 2)


def require_front_matter(matter: FrontMatter) -> None:
    if matter.block is None:
        fix = "Start the file, saved as UTF-8, with `name:` and `description:` between two lines of `---`."
        raise Rejected("no-front-matter", "It finds no front matter.", fix)


def load_each(places: Iterable[Place], load: Callable[[Place], T], verdicts: list[Verdict]) -> list[T]:
    """What loads. A file that does not is added to the verdicts, and hides no other."""
    loaded = []
    for place in places:
        try:
            loaded.append(load(place))
        except Rejected as rejection:
            verdicts.append(rejection.verdict(place))
        except OverLimit as error:
            fix = "Make it smaller, or raise the limit in mkdocs.yml."
            verdicts.append(Rejected("over-limit", f"Not read. {error}", fix, uncertain=True).verdict(place))
    return loaded
