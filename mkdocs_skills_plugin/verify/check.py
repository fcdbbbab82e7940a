"""One run of an agent on a scratch copy, beside our prediction."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace as with_options

from ..agents import AGENTS, Agent, AgentOptions, Mount, Workspace
from ..agents.driver import Launch, Scratch
from ..config import convert
from ..errors import SkillsError
from .comparison import Outcome, listing_in
from .runner import empty_environment, run, stand_in
from .scratch import copy_skills


def runnable_agents() -> list[str]:
    return [agent.id for agent in AGENTS.values() if agent.driver]


def verify_agent(
    agent: Agent, mount: Mount, values: Mapping[str, object], program: str | None, seconds: int
) -> Outcome:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return verify_at(Path(scratch).resolve() / "repo", agent, mount, values, program, seconds)


def verify_at(
    repo: Path, agent: Agent, mount: Mount, values: Mapping[str, object], program: str | None, seconds: int
) -> Outcome:
    """The prediction is for the scratch repository's own path, as some budgets count its length."""
    if not (driver := agent.driver):
        raise SkillsError(f"{agent.title} cannot be run here. Choose from {', '.join(runnable_agents())}.")
    if not (found := shutil.which(program or driver.program)):
        raise SkillsError(
            f"`{program or driver.program}` is not a program on this machine. Install {agent.title}, or name it with --program."
        )
    options, folders = _relative(agent, convert(values, agent.options, f"Agent {agent.id}"), mount)
    cwd, home, found = folders.pop("cwd")[0], repo.parent / "home", os.path.abspath(found)
    try:
        copy_skills(mount, agent, repo, cwd, [folder for some in folders.values() for folder in some])
        home.mkdir()
    except OSError as error:
        raise SkillsError(
            f"The skills cannot be copied: {error}. Check TMPDIR, and for names that differ only in case."
        ) from None
    with stand_in(driver.is_wanted) as (url, requests):
        launch = driver.launch(Scratch(str(home), str(repo), url), options)
        for name, content in launch.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        launch = replace(launch, environment=empty_environment(home, url) | launch.environment)
        version = re.search(r"\d+\.\d+[\w.+-]*", run(found, Launch(["--version"], launch.environment), home, seconds))
        output = run(found, launch, repo / cwd, seconds, lambda: bool(requests))
    if not requests:
        raise SkillsError(
            f"{found} ended without asking for a model. Check that it is {agent.title}. It said: {output or 'nothing'}"
        )
    predicted = agent.announce(Workspace([replace(mount, path=str(repo))]), options)
    block, text = listing_in(requests[0], driver)
    text, bundled = driver.without_bundled(text, predicted, str(repo))
    block, text, ours = (one.replace(str(repo), mount.path) for one in (block, text, predicted.text))
    return Outcome(
        agent,
        driver,
        version[0] if version else "of unknown version",
        replace(predicted, text=ours),
        block,
        text,
        bundled,
    )


def _relative(agent: Agent, options: AgentOptions, mount: Mount) -> tuple[AgentOptions, dict[str, list[str]]]:
    """The options with their folders relative to the repository, and those folders by option."""
    folders = {}
    for key in agent.folder_options:
        value = getattr(options, key)
        folders[key] = [
            place.path for place in Workspace([mount]).locate_all(*(value if isinstance(value, tuple) else [value]))
        ]
        if folders[key]:
            options = with_options(
                options, **{key: tuple(folders[key]) if isinstance(value, tuple) else folders[key][0] or "."}
            )
    return options, folders
