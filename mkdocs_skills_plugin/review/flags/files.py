"""Checks on the files of any subject."""

import re
from collections import Counter
from collections.abc import Iterator

from ...parsing.markdown import Hidden, external_links, invisible
from ...text import code_span, decode, is_binary
from ...tree import Mode
from ..subjects.subject import ReviewSubject
from .flag import Comparison, Flag, line_of

_SCRIPT = re.compile(
    r"(^|/)(scripts|bin|hooks)/(?!.*\.(md|txt)$)|\.(sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|exe|jar)$",
    re.I,
)


def scripts(comparison: Comparison) -> Iterator[Flag]:
    subject = comparison.after
    if subject.kind == "settings":
        return
    declaring = {path for plugin in subject.plugins for path in plugin.component_files}  # those have their own checks
    for change in comparison.checked:
        file = subject.files[change.name]
        was_script = bool(_SCRIPT.search(change.previous_name or ""))
        if not change.is_bundled or file.path in declaring or (was_script and not change.is_edited):
            continue
        age, name = "New" if change.change == "added" else "Changed", code_span(change.name)
        how = f". {change.note.removesuffix('.')}" if change.note else ""
        if file.node.mode == Mode.EXECUTABLE:
            yield Flag("executable", f"{age} executable {name}{how}", file.path, change.first_line)
        elif _is_script(subject, change.name):
            yield Flag("script", f"{age} script {name}{how}", file.path, change.first_line)


def _is_script(subject: ReviewSubject, name: str) -> bool:
    """A lone file with a bare name, unlike LICENSE, is most likely named so that it is run."""
    file = subject.files[name]
    if subject.kind == "file" and (_SCRIPT.search(file.path) or ("." not in name and name.islower())):
        return True
    return bool(_SCRIPT.search(name)) or file.read().startswith(b"#!")


def symlinks(comparison: Comparison) -> Iterator[Flag]:
    known = {name: link.target for name, link in comparison.known.links.items()} if comparison.known else {}
    for name, (path, target) in comparison.after.links.items():
        if known.get(name) != target:
            yield Flag("symlink", f"The link {code_span(path)} now points to {code_span(target)}", path)


def new_urls(comparison: Comparison) -> Iterator[Flag]:
    """One in a linked file fails no gate, as a README or a changelog gains them all the time."""
    before, subject = comparison.known, comparison.after
    urls = {change.name: _urls(subject, change.name) for change in comparison.checked}
    known = {url for name in before.files for url in _urls(before, name)} if before and any(urls.values()) else set()
    for name, found in urls.items():
        if new := sorted(found - known):
            known |= found
            text = decode(subject.files[name].read())
            line = min(line_of(text, url) for url in new[:20])
            path, gates = subject.files[name].path, subject.kind != "file"
            yield Flag("new-url", "Links to somewhere new", path, line, quotes=tuple(new), gates=gates)


def _urls(subject: ReviewSubject, name: str) -> set[str]:
    document = subject.document(name) if subject.files[name].is_checked else None
    return external_links(document.text) if document and document.is_read else set()


def hidden_text(comparison: Comparison) -> Iterator[Flag]:
    """Text that only moved between the changed files is not new."""
    before, subject = comparison.known, comparison.after
    earlier = [change.previous_name for change in comparison.files if change.previous_name]
    known = Counter(hidden.text for name in earlier for hidden in _hidden(before, name)) if before else Counter[str]()
    for change in comparison.checked:
        where = f" in {code_span(change.name)}" if change.is_bundled else ""
        for kind, text, line in _hidden(subject, change.name):
            known[text] -= 1
            if known[text] < 0:
                yield Flag("hidden-text", f"{kind}{where}, hidden when rendered", change.path, line, (text,))


def _hidden(subject: ReviewSubject, name: str) -> tuple[Hidden, ...]:
    if document := subject.document(name):
        return document.outline.hidden
    data = subject.files[name].read()
    return () if is_binary(name, data) else tuple(invisible(decode(data)))


def not_reviewed(comparison: Comparison) -> Iterator[Flag]:
    subject = comparison.after
    for change in comparison.checked:
        file, document = subject.files[change.name], subject.document(change.name)
        if file.node.mode == Mode.SUBMODULE:
            why = "it is a submodule, whose files are in another repository. Review its new commit there"
        elif file.node.mode == Mode.LINK:
            why = "it is a link that leads nowhere, or out of the repository"
        elif not file.is_readable or (document and not document.is_read):
            why = "it is not UTF-8, or is past one of the catalog's limits"
        else:
            continue
        yield Flag("not-reviewed", f"{code_span(file.path)} could not be checked: {why}", file.path)
