import cases
import pytest
from support import catalog, git, statuses, write

EXPECTATIONS = [
    pytest.param(case, expected, id=f"{path.stem}-{expected['agent']}")
    for path in cases.CASES
    for case in [cases.read(path)]
    for expected in case["recorded"] + case.get("documented", [])
]


@pytest.mark.parametrize(("case", "expected"), EXPECTATIONS)
def test_agrees_with_the_agent(repo, case, expected):
    write(repo, cases.files(case, expected["agent"]))
    git(repo, "init", "-q", "-b", "main")
    git(repo, "add", "--all", "--force")
    git(repo, "commit", "-q", "-m", "Add files")
    sources = [{"repo": ".", "refs": ["main"]}]

    result = catalog(repo, expected.get("options"), sources=sources, agents=[expected["agent"]])

    listing = result["snapshots"][0]["announcements"][0]
    if "text" in expected:
        assert listing["text"] == expected["text"]
    else:
        assert {path: statuses(listing).get(path) for path in expected["statuses"]} == expected["statuses"]
