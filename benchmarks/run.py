"""Times the plugin beside plain Material, and prints a Markdown table."""

import os
import platform
import pstats
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import corpus
import yaml

from mkdocs_skills_plugin.agents import AGENTS

BUILD = ["-m", "mkdocs", "build", "--quiet", "--strict"]
SCAN = ["-m", "mkdocs_skills_plugin", "scan", "--json"]
LATENCY = 0.5


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak memory of the largest process


def python(arguments, folder, **environment):
    os.sync()  # or a run pays for writing out the last one's files
    start = time.perf_counter()
    environment = os.environ | {"NO_MKDOCS_2_WARNING": "1", "XDG_CACHE_HOME": f"{folder}-cache"} | environment
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(errors.decode())
    return Run(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def git(folder, *arguments, stdin=None):
    command = ["git", "-C", folder, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", *arguments]
    return subprocess.run(command, input=stdin, check=True, capture_output=True, text=True).stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def skills(numbers, seed=0):
    return {f".claude/skills/skill-{number:05}/SKILL.md": "".join(corpus.skill(number, seed)) for number in numbers}


def commit(folder, files):
    git(write(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "-q", "-m", "Change skills")
    return folder


def site(**config):
    config = {"site_name": "Benchmark", "theme": {"name": "material", "font": False}} | config
    return {"mkdocs.yml": yaml.safe_dump(config), "docs/index.md": "# Home\n", ".gitignore": "/site/\n"}


def size(folder):
    return sum(path.stat().st_size for path in (folder / "site").rglob("*")) / 1e6


def row(work, result):
    click.echo(f"| {work} | {result} |")


def against_material(top, count, large):
    bodies = {f"docs/skill-{number:05}.md": corpus.skill(number)[1] for number in range(count)}
    extensions = ["pymdownx.highlight", "pymdownx.superfences"]
    rivals = []
    for name, config in {"default nav": {}, "pages out of the nav": {"nav": ["index.md"]}}.items():
        folder = write(top / name, site(markdown_extensions=extensions, **config) | bodies)
        rivals.append(python(BUILD, folder).seconds)
        row(f"Plain Material, {count:,} pages, {name}", f"{rivals[-1]:.1f} s, {size(folder):.0f} MB of site")

    def ours(work, folder, prepare):
        runs = []
        for turn in range(3):
            prepare(turn)
            runs.append(python(BUILD, folder))
        run = sorted(runs)[1]
        row(
            work,
            f"{run.seconds:.1f} s, {size(folder):.0f} MB of site: {rivals[0] / run.seconds:.1f} and {rivals[1] / run.seconds:.1f} times as fast",
        )
        return run

    folder = commit(top / "ours", site(plugins=["search", "skills"]) | skills(range(count)))
    cold = ours(
        f"{count:,} skills, empty cache", folder, lambda _: shutil.rmtree(f"{folder}-cache", ignore_errors=True)
    )
    ours("The same again", folder, lambda _: None)
    ours("After one edit", folder, lambda turn: write(folder, skills([0], seed=turn + 1)))
    scan = python([*SCAN, *(f"--agent={agent}" for agent in AGENTS)], folder)
    row(
        "`scan`, all agents",
        f"{scan.seconds:.2f} s, {scan.seconds / cold.seconds:.0%} of the build with an empty cache",
    )
    if large:
        run = python(BUILD, commit(top / "large", site(plugins=["search", "skills"]) | skills(range(10 * count))))
        row(
            f"{10 * count:,} skills, empty cache",
            f"{run.seconds:.1f} s, {run.seconds / cold.seconds:.1f} times that of {count:,}; {run.megabytes:.0f} MB of memory",
        )


def many_refs(top):
    folder = commit(
        top / "refs", site(plugins=[{"skills": {"sources": [{"repo": ".", "refs": ["v*"]}]}}]) | skills(range(50))
    )
    git(folder, "tag", "v0")
    for number in range(1, 20):
        git(commit(folder, skills([number, number + 20], seed=number)), "tag", f"v{number}")
    python(["-m", "cProfile", "-o", "profile", *BUILD], folder)
    calls = {
        (Path(file).name, name): facts[1]
        for (file, _, name), facts in pstats.Stats(str(folder / "profile")).stats.items()
    }
    stored = len(list(folder.glob("site/skills/files/*.txt")))
    row(
        "20 refs of 50 skills, 88 distinct files",
        f"{calls['document.py', '_parse']} parsed, {calls['contents.py', '_job']} rendered, {stored} stored",
    )


def remotes(top):
    # A git that notes each call, and takes as long to reach a remote as a network would.
    shim = f'#!/bin/sh\necho "$*" >> {top}/calls\ncase " $* " in *" fetch "*|*" ls-remote "*) sleep {LATENCY};; esac\nexec {shutil.which("git")} "$@"\n'
    (write(top / "bin", {"git": shim}) / "git").chmod(0o755)

    def scan(name, repositories):
        sources = [{"repo": repository.as_uri()} for repository in repositories]
        folder = write(top / name, site(plugins=[{"skills": {"sources": sources}}]))
        (top / "calls").write_text("")
        run = python(SCAN, folder, PATH=f"{top / 'bin'}{os.pathsep}{os.environ['PATH']}")
        return run, [line.split() for line in (top / "calls").read_text().splitlines()]

    for unrelated in (1_000, 100_000):
        origin = commit(top / f"origin{unrelated}", skills(range(50)))
        files = "".join(f"M 100644 inline src/{n // 100}/{n}.txt\ndata {len(str(n))}\n{n}\n" for n in range(unrelated))
        git(
            origin,
            "fast-import",
            stdin=f"commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\nfrom refs/heads/main^0\n{files}",
        )
        _, calls = scan(f"reader{unrelated}", [origin])
        [clone] = top.glob(f"reader{unrelated}-cache/*/remotes/*.git")
        blobs = git(clone, "cat-file", "--batch-all-objects", "--batch-check").count(" blob ")
        row(
            f"A remote with 50 skills and {unrelated:,} unrelated files",
            f"{len(calls)} git processes, {sum('fetch' in call for call in calls)} fetches, {blobs} blobs",
        )
    origins = [commit(top / f"team{number}", skills(range(10), seed=number)) for number in range(30)]
    one, thirty = scan("one", origins[:1])[0], scan("thirty", origins)[0]
    row(f"30 remotes, each request taking {LATENCY} s", f"{thirty.seconds:.1f} s, against {one.seconds:.1f} s for one")


@click.command(help=__doc__)
@click.option("--skills", "count", default=1000, show_default=True)
@click.option("--large/--no-large", default=True, help="Also build ten times as many.")
def main(count, large):
    click.echo(
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n"
    )
    click.echo("| Work | Result |\n|---|---|")
    with TemporaryDirectory() as folder:
        against_material(Path(folder), count, large)
        many_refs(Path(folder))
        remotes(Path(folder))


if __name__ == "__main__":
    main()
