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
from ..agents.driver import Driver, Launch, ScratchPaths
from ..agents.installing import with_installed
from ..config import convert
from ..errors import SkillsError
from .comparison import Comparison, listing_in
from .installing import install_plugins
from .runner import Ended, empty_environment, run, stand_in
from .scratch import copy_skills


def runnable_agents() -> list[str]:
    return [agent.id for agent in AGENTS.values() if agent.driver]


def verify_agent(
    agent: Agent, mount: Mount, values: Mapping[str, object], program: str | None, seconds: int
) -> Comparison:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        return verify_at(
            agent, mount, values, repo=scratch / "repo", home=scratch / "home", program=program, seconds=seconds
        )


def verify_at(
    agent: Agent,
    mount: Mount,
    values: Mapping[str, object],
    *,
    repo: Path,
    home: Path,
    program: str | None,
    seconds: int,
) -> Comparison:
    """The prediction is for the scratch folders' own paths, as some budgets count their length."""
    driver, found = _driver_and_program(agent, program)
    options, folders = _relative(agent, convert(values, agent.options, f"Agent {agent.id}"), mount)
    cwd = folders.pop("cwd")[0]
    copy = replace(mount, path=str(repo), web=None, url=None)
    workspace = with_installed(Workspace([copy], home=str(home)), options.install)
    try:
        copy_skills(workspace, agent, repo, cwd, [folder for some in folders.values() for folder in some])
        home.mkdir()
    except OSError as error:
        raise SkillsError(
            f"The skills cannot be copied: {error}. Check TMPDIR, and for names that differ only in case."
        ) from None
    with stand_in(driver.is_wanted) as (url, requests):
        launch = driver.launch(ScratchPaths(str(home), str(repo), url), options)
        _write_files(home, launch.files)
        environment = empty_environment(home, url) | launch.environment

        def command(arguments: list[str]) -> Ended:
            return run(found, Launch(arguments, environment), home, seconds)

        version = re.search(r"\d+\.\d+([\w.+-]*\w)?", command(["--version"]).output)
        refusals = list(install_plugins(agent, workspace, repo, command))
        ended = run(found, replace(launch, environment=environment), repo / cwd, seconds, lambda: bool(requests))
    if not requests:
        raise SkillsError(
            f"{found} ended without asking for a model. Check that it is {agent.title}. It said: {ended.output or 'nothing'}"
        )

    def as_mounted(text: str) -> str:
        return text.replace(str(repo), mount.path).replace(str(home), Workspace.home)

    predicted = agent.announce(workspace, options)
    block, text = listing_in(requests[0], driver)
    text, bundled = driver.without_bundled(text, predicted, str(repo))
    return Comparison(
        agent=agent,
        driver=driver,
        version=version[0] if version else "of unknown version",
        predicted=replace(predicted, text=as_mounted(predicted.text)),
        block=as_mounted(block),
        text=as_mounted(text),
        bundled=bundled,
        refusals=list(map(as_mounted, refusals)),
    )


def _driver_and_program(agent: Agent, program: str | None) -> tuple[Driver, str]:
    if os.name != "posix":
        raise SkillsError("`verify` needs Linux or macOS. On Windows, run it in WSL.")
    if not (driver := agent.driver):
        raise SkillsError(f"{agent.title} cannot be run here. Choose from {', '.join(runnable_agents())}.")
    if not (found := shutil.which(name := program or driver.program)):
        raise SkillsError(
            f"`{name}` is not a program on this machine. Install {agent.title}, or name it with --program."
        )
    return driver, os.path.abspath(found)


def _write_files(home: Path, files: Mapping[str, object]) -> None:
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def _relative(agent: Agent, options: AgentOptions, mount: Mount) -> tuple[AgentOptions, dict[str, list[str]]]:
    """The options with their folders relative to the repository, and those folders by option."""
    folders = {}
    for key in agent.folder_options:
        value = getattr(options, key)
        is_list = isinstance(value, tuple)
        places = Workspace([mount]).locate_all(*value) if is_list else Workspace([mount]).locate_all(value)
        folders[key] = paths = [place.path for place in places]
        if paths:
            options = with_options(options, **{key: tuple(paths) if is_list else paths[0] or "."})
    install = tuple(item.removeprefix(mount.path + "/") if item != mount.path else "." for item in options.install)
    return with_options(options, install=install), folders
