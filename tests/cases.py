"""The conformance cases: small repositories, with what each real agent announced for them."""

import base64
import json
from pathlib import Path

from support import Link

CASES = sorted((Path(__file__).parent / "agents/conformance").glob("*.json"))
ROOTS = {
    "managed-agents": ".claude/skills",
    "claude-code": ".claude/skills",
    "cast": ".cast/skills",
    "copilot": ".github/skills",
}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def files(case, agent):
    """`{root}` stands for the agent's own skills folder."""
    contents = {
        name: base64.b64decode(it["base64"]) if isinstance(it, dict) else it for name, it in case["files"].items()
    }
    links = {name: Link(target) for name, target in case.get("links", {}).items()}
    return {name.replace("{root}", ROOTS.get(agent, ".agents/skills")): it for name, it in (contents | links).items()}
