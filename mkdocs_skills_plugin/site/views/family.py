"""A skill's copies and namesakes, and how each differs from it."""

from collections import Counter

from msgspec import Struct

from ...catalog import Scan
from ...catalog.copies import Member, drift
from ...review.text_diffs import line_diff
from ...skills.lookalikes import SKILL_FILE
from ...skills.skill import Skill
from ...text import count, decode, is_binary
from .context import Context

_MOST_RELATIVES, _MOST_DIFFS, _MOST_LINES = 20, 5, 200


class Relative(Struct):
    where: str
    url: str
    drift: str
    diffs: dict[str, list[str]]  # by file


class Family(Struct):
    heading: str
    summary: str
    relatives: list[Relative]
    unshown: int


class Families:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._members: dict[int | None, list[Member]] = {}
        for member in map(Member._make, context.catalog.current()):
            if member.skill.family is not None and member.skill.is_offered:
                self._members.setdefault(member.skill.family, []).append(member)

    def of(self, scan: Scan, skill: Skill) -> Family | None:
        own = Member(scan, skill)
        others = [one for one in self._members.get(skill.family, ()) if one.key != own.key]
        if skill.copy_of and (original := next((one for one in others if one.key == skill.copy_of[:2]), None)):
            relative = self._relative(original, drift(own, original), original, own)
            return Family("Its original", f"This is a copy, and it is {relative.drift}.", [relative], 0)
        if copies := [one for one in others if one.skill.copy_of and one.skill.copy_of[:2] == own.key]:
            return self._listed(own, copies, "Copies", "Copied in")
        return self._listed(own, others, "Same name or same files", "Also in") if others else None

    def _listed(self, own: Member, others: list[Member], heading: str, opening: str) -> Family:
        others = sorted(others, key=lambda one: one.skill.digest == own.skill.digest)
        kinds = Counter(one.skill.digest == own.skill.digest for one in others)
        parts = [f"{kinds[True]:,} identical"] if kinds[True] else []
        parts += [f"{kinds[False]:,} {'differs' if kinds[False] == 1 else 'differ'}"] if kinds[False] else []
        is_spread = len({one.key[0] for one in others} - {own.key[0]}) == len(others)
        places = (
            f"{len(others):,} {'repository' if len(others) == 1 else 'repositories'}"
            if is_spread
            else count(len(others), "place")
        )
        relatives = []
        for number, one in enumerate(others[:_MOST_RELATIVES]):
            # With no original there is no direction, and a mere namesake has nothing to compare.
            plain = "identical" if one.skill.digest == own.skill.digest else "different"
            is_alike = one.skill.copy_of or one.skill.description == own.skill.description or len(others) == 1
            how = drift(one, own) if one.skill.copy_of and own.skill.is_original else plain
            relatives.append(self._relative(one, how, *((own, one) if is_alike and number < _MOST_DIFFS else ())))
        return Family(heading, f"{opening} {places}: {', '.join(parts)}.", relatives, len(others) - len(relatives))

    def _relative(self, one: Member, how: str, *compared: Member) -> Relative:
        diffs = self._diffs(*compared) if compared and how != "identical" else {}
        return Relative(f"{one.scan.label}: {one.skill.place}", self._context.urls.skill(*one), how, diffs)

    def _diffs(self, before: Member, after: Member) -> dict[str, list[str]]:
        old, new = _files(before), _files(after)
        diffs: dict[str, list[str]] = {}
        for name in sorted(old.keys() | new.keys(), key=lambda name: (name != SKILL_FILE, name)):
            sides = [side.get(name, b"") for side in (old, new)]
            if old.get(name) != new.get(name) and len(diffs) < _MOST_DIFFS:
                is_shown = name == SKILL_FILE or self._context.publish_files
                is_text = all(
                    len(data) <= before.scan.mount.tree.limits.page_size and not is_binary(name, data) for data in sides
                )
                lines = line_diff(*map(decode, sides)) if is_shown and is_text else []
                diffs[name] = lines[:_MOST_LINES] + (["@@ and more @@"] if lines[_MOST_LINES:] else [])
        return diffs


def _files(member: Member) -> dict[str, bytes]:
    tree, skill = member.scan.mount.tree, member.skill
    paths = ({SKILL_FILE: skill.path} if skill.document.digest else {}) | {file.name: file.path for file in skill.files}
    return {name: tree.read(path) for name, path in paths.items()}
