"""The index's script: every row, the words and vectors to find them by, and the code of the filter."""

import json

from ...skills.skill import Skill
from ..environment import finder_script
from ..page import File
from .context import Context
from .rows import Facets, Row, matching
from .word_index import described, mentioned


def index_script(context: Context, rows: list[Row]) -> tuple[File, str]:
    """With a version for its URL."""
    by_url = {context.urls.skill(*one): one.skill for one in context.catalog.current()}
    skills = {row.number: by_url[row.url] for row in matching(rows, {}) if row.url in by_url}
    code, digests = finder_script(), [one.document.digest for one in skills.values()]
    key = context.renderer.key(rows, digests, code, context.meanings and context.meanings.key)
    return File(lambda: _data(context, rows, skills) + code, key), key.hex()[:8]


def _data(context: Context, rows: list[Row], skills: dict[int, Skill]) -> bytes:
    """A script and not JSON, which a site opened from disk could not load."""
    home, fates = context.urls.own(), dict[str, tuple[int, dict[str, Facets]]]()
    entries = [
        {
            "number": row.number,
            "html": html,
            "name": row.name,
            "changed": row.changed,
            "facets": {facet: values for facet, values in row.facets.items() if values},
            "fate": fates.setdefault(repr(row.by_agent), (len(fates), row.by_agent))[0],
            **(
                {"refs": {ref: context.urls.public(url)[len(home) :] for ref, url in row.refs.items()}}
                if row.refs
                else {}
            ),
        }
        for row, html in zip(rows, context.renderer.each("row", rows, home), strict=True)
    ]
    own, in_text = described(rows), mentioned({number: skill.document.body for number, skill in skills.items()})
    texts = [f"{row.name}. {row.description} {row.when} {row.outline}" for row in rows]
    data = {
        "agents": context.agents,
        "fates": [fate for _, fate in fates.values()],
        "rows": entries,
        "described": own,
        "mentioned": in_text,
        "meanings": context.meanings and context.meanings.of(texts, own),
    }
    return f"window.skillsCatalog = {json.dumps(data, separators=(',', ':'))};\n".encode()
