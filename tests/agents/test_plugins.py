"""What the real agents announced after plugins were installed from a marketplace."""

from pathlib import Path

import cases
import pytest
from support import announcement, write

CASES = sorted((Path(__file__).parent / "conformance/installed").glob("*.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_agrees_with_the_agents(repo, path):
    case = cases.read(path)
    for expected in case["recorded"]:
        folder = write(repo.parent / expected["agent"] / "repo", cases.files(case, expected["agent"]))

        assert announcement(folder, expected["agent"], **expected["options"])["text"] == expected["text"]
