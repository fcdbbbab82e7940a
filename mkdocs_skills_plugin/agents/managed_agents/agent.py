"""What Claude Managed Agents declares."""

from ..agent import Agent
from .listing import CAP, MOST_CHARACTERS, ROOT, ManagedOptions, listing

AGENT = Agent(
    id="managed-agents",
    title="Managed Agents",
    version="July 2026",
    evidence="documented",
    folders=(ROOT,),
    options=ManagedOptions,
    listing=listing,
    surroundings="The service does not publish its wording, or where the list stands in the prompt.",
    assumptions=(
        "An entry is one line: name, description, and the path of SKILL.md. The `template` option replaces it.",
        "The name is that of the front matter, else that of the folder.",
        f"“The first {CAP}” are counted by folder name in code point order, for each repository by itself.",
        "A folder without a SKILL.md takes no slot.",
        f"A description is cut after {MOST_CHARACTERS:,} code points, with no marker.",
        "Links are followed inside the repository.",
        "Invalid YAML counts as no front matter.",
        "`disable-model-invocation`, `when_to_use` and `paths` have no effect.",
    ),
)
