"""The files that `init` writes for each CI host, and what it says about them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Pipeline(NamedTuple):
    files: dict[str, str]  # each path in the repository, and its template
    advice: list[str]


def _github(_: Path) -> Pipeline:
    workflows = ("skills-catalog.yml", "skills-comment.yml", "skills-review.yml")
    return Pipeline(
        {f".github/workflows/{name}": f"workflows/{name}" for name in workflows},
        [
            "To publish the catalog, set Pages to deploy from GitHub Actions in the repository's settings.",
            "\nWarning: a GitHub Pages site is public even if its repository is private, unless you restrict its access.",
            "It holds every skill in full, and replaces any Pages site that the repository has.",
            "To publish nothing, delete .github/workflows/skills-catalog.yml.",
        ],
    )


def _gitlab(folder: Path) -> Pipeline:
    main, included = ".gitlab-ci.yml", ".gitlab/skills.gitlab-ci.yml"
    warning = [
        "\nWarning: a GitLab Pages site is public even if its project is private, unless Pages access control is on.",
        "It holds every skill in full, and replaces any Pages site that the project has.",
        "To publish nothing, delete the job `skills-pages`.",
    ]
    existing = (folder / main).read_bytes() if (folder / main).is_file() else None
    if existing is None or b"skills-review:" in existing:
        return Pipeline({main: "gitlab-ci.yml"}, warning)
    how = f"Add `- local: {included}` under `include:` in {main}. If that file lists `stages`, they must hold `test`."
    return Pipeline({included: "gitlab-ci.yml"}, warning if included.encode() in existing else [how, *warning])


HOSTS: dict[str, Callable[[Path], Pipeline]] = {
    "github": _github,
    "gitlab": _gitlab,
    "none": lambda _: Pipeline({}, []),
}
