"""Every check, in order. To add one, write a function, list it here, and give its code a row in the gate's `FLAGS`."""

from collections import Counter
from collections.abc import Iterator

from ...gate import Concern
from ...skills.skill import Skill
from ...text import code_span, series
from . import files, plugins, settings, skills
from .flag import MOST_OF_A_KIND, Comparison, Flag

_CHECKS = (
    files.scripts,
    skills.commands,
    skills.allowed_tools,
    skills.disallowed_tools,
    skills.now_automatic,
    plugins.components,
    plugins.subagent_tools,
    plugins.sources,
    plugins.dependencies,
    settings.settings,
    files.symlinks,
    files.new_urls,
    files.hidden_text,
    files.not_reviewed,
    skills.unowned,
)


def flags_for(comparison: Comparison, who_may_accept: list[Skill], publish_files: bool) -> Iterator[Concern]:
    subject, seen = comparison.after, Counter[tuple[str, str]]()
    names = {file.path: name for name, file in subject.files.items()}
    for flag in (flag for check in _CHECKS for flag in check(comparison)):
        seen[flag.code, flag.path] += 1
        if seen[flag.code, flag.path] > MOST_OF_A_KIND:
            continue
        if seen[flag.code, flag.path] == MOST_OF_A_KIND:
            flag = flag._replace(message="This and any more of its kind are not listed. Read the file", quotes=())
        is_quoted = flag.quotes and (publish_files or subject.is_own_file(flag.path))
        quotes = [code_span(quote, 400) for quote in flag.quotes]
        yield Concern(
            code=flag.code,
            message=f"{flag.message}: {series(quotes, 12)}." if is_quoted else f"{flag.message}.",
            path=flag.path,
            line=flag.line,
            words=_words(flag),
            accepted=_accepted(flag, who_may_accept),
            key=" ".join([names.get(flag.path, flag.path), *flag.quotes]),
        )


def _words(flag: Flag) -> tuple[str, ...]:
    """Hidden text is a finding too, and a warning."""
    if not flag.gates:
        return ()
    return (*flag.words, "warning") if flag.code == "hidden-text" else flag.words


def _accepted(flag: Flag, skills: list[Skill]) -> str | None:
    """Each of the skills must accept each of the flag's words."""
    reasons = [skill.accepted(word) for skill in skills for word in flag.words]
    return reasons[0] if reasons and all(reasons) else None
