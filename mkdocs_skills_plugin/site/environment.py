"""The Jinja environment. Skill text enters it only as values, never as a template."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..errors import SkillsError
from ..rendering import html
from ..text import count, one_line, reveal, series, tokens

PACKAGED = Path(__file__).with_name("templates")


class Templates:
    def __init__(self, overrides: Path | None, helpers: dict[str, Any]) -> None:
        if overrides and not overrides.is_dir():
            raise SkillsError(f"`templates` names {overrides}, which is not a folder. Create it, or remove the option.")
        self._folders = [overrides, PACKAGED] if overrides else [PACKAGED]
        self._environment = jinja2.Environment(
            # `default/skill.html` is the packaged one, for an override to extend.
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.FileSystemLoader(self._folders),
                    jinja2.PrefixLoader({"default": jinja2.FileSystemLoader(PACKAGED)}),
                ]
            ),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: reveal(value) if type(value) is str else value,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals.update(helpers)
        self._environment.filters.update(_FILTERS)

    def render(self, name: str, **values: object) -> str:
        try:
            return self._environment.get_template(name).render(values)
        except jinja2.TemplateError as error:
            raise SkillsError(
                f"The template {name} failed: {error}. Compare your override with the packaged one."
            ) from None

    def asset(self, name: str) -> bytes:
        return next(path for folder in self._folders if (path := folder / "assets" / name).is_file()).read_bytes()


def _size(size: int) -> str:
    return f"{size} B" if size < 1000 else f"{size / 1000:.1f} kB" if size < 1_000_000 else f"{size / 1_000_000:.1f} MB"


_FILTERS: dict[str, Callable[..., object]] = {
    "marked": lambda value: Markup(html.marked(value)),
    "sentence": html.sentence,
    "one_line": one_line,
    "counted": count,
    "series": lambda words, most=0: series(list(words), most),
    "tokens": tokens,
    "number": "{:,}".format,
    "size": _size,
    "shell": shlex.quote,
    "json": lambda value, indent=None: json.dumps(value, indent=indent, separators=(",", ": " if indent else ":")),
}
