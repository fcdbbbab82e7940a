"""Times the plugin beside plain Material, and prints a Markdown table. Times are medians of alternating runs."""

import itertools
import os
import platform
import shutil
import socket
import time
import urllib.request
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import corpus
from harness import BUILD, SCAN, Run, alternate, cache_of, commit, python, row, site, skills, start, write

from mkdocs_skills_plugin.agents import AGENTS

EXPORT = ["-m", "mkdocs_skills_plugin", "export", "exported"]
RIVALS = {"default nav": {}, "pages out of the nav": {"nav": ["index.md"]}}
EDITED = ".claude/skills/skill-00000/SKILL.md"
_edits = itertools.count()


def catalog(top, count):
    folder = top / f"skills-{count}"
    return folder if folder.exists() else commit(folder, site(plugins=["search", "skills"]) | skills(range(count)))


def cold(folder):
    shutil.rmtree(cache_of(folder), ignore_errors=True)
    return python(BUILD, folder)


def edit(folder):
    """Adds a sentence to one skill, and returns it."""
    sentence = f"This is edit number {next(_edits)}."
    write(folder, {EDITED: f"{skills([0])[EDITED]}\n{sentence}\n"})
    return sentence


def after_edit(arguments, folder):
    edit(folder)
    return python(arguments, folder)


def size(folder):
    return f"{sum(path.stat().st_size for path in (folder / 'site').rglob('*')) / 1e6:.0f} MB of site"


def builds(top, count, runs):
    bodies = {f"docs/skill-{number:05}.md": corpus.skill(number)[1] for number in range(count)}
    extensions = ["pymdownx.highlight", "pymdownx.superfences"]
    rivals = {
        name: write(top / name, site(markdown_extensions=extensions, **config) | bodies)
        for name, config in RIVALS.items()
    }
    folder = catalog(top, count)
    ours = {
        "Empty cache": partial(cold, folder),
        "The same again": partial(python, BUILD, folder),
        "After one edit": partial(after_edit, BUILD, folder),
    }
    times = alternate({name: partial(python, BUILD, path) for name, path in rivals.items()} | ours, runs)
    for name, path in rivals.items():
        row(f"Plain Material, {name}", f"{times[name].seconds:.1f} s", size(path))
    for name in ours:
        ratios = " and ".join(f"{times[rival].seconds / times[name].seconds:.1f}" for rival in rivals)
        row(name, f"{times[name].seconds:.1f} s", f"{ratios} times as fast as those two; {size(folder)}")


def beside_a_build(title, work, folder, runs):
    times = alternate({"build": partial(cold, folder), "work": work}, runs)
    seconds = times["work"].seconds
    row(title, f"{seconds:.2f} s", f"{seconds / times['build'].seconds:.0%} of the build with an empty cache")


@contextmanager
def serving(folder):
    """Gives a function that waits until a page holds some words."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def wait_for(url, words):
        while server.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://{address}/{url}") as response:
                if words in response.read().decode():
                    return
            time.sleep(0.05)
        raise SystemExit(server.stderr.read().decode())

    with start(["-m", "mkdocs", "serve", "--quiet", "--livereload", "-a", address], folder) as server:
        try:
            wait_for("", "Home")
            yield wait_for
        finally:
            server.terminate()


def serve(top, count, runs):
    folder = catalog(top, count)
    pauses = itertools.cycle([2.0, 2.3, 2.6, 2.1, 2.4])  # an edit can come at any moment of a watcher's round

    def one_edit():
        with serving(folder) as wait_for:
            time.sleep(next(pauses))
            sentence, began = edit(folder), time.perf_counter()
            wait_for(f"skills/{folder.name}/working-tree/skill-00000/", sentence)
            return Run(time.perf_counter() - began, 0)

    beside_a_build("`mkdocs serve`, from saving a skill to its new page", one_edit, folder, runs)


def writes(top, count, runs):
    folder = catalog(top, count)
    for title, arguments, output in (
        ("`export`", EXPORT, "exported"),
        ("`build --dirty`", [*BUILD, "--dirty"], "site"),
    ):
        python(arguments, folder)
        seconds = alternate({title: partial(after_edit, arguments, folder)}, runs)[title].seconds
        before = catalog_files(folder / output)
        after_edit(arguments, folder)
        after = catalog_files(folder / output)
        written = [path for path in after if after[path] != before.get(path)]
        same = [path for path in written if path in before and after[path][0] == before[path][0]]
        result = f"writes {len(written)} of the catalog's {len(after):,} files, {len(same)} of them without need"
        row(f"{title} after one edit", f"{seconds:.1f} s", result)


def catalog_files(output):
    paths = [*output.glob("skills/**/*"), *output.glob(".well-known/**/*")]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}


def scan(top, count, runs):
    folder = catalog(top, count)
    arguments = [*SCAN, *(f"--agent={agent}" for agent in AGENTS)]
    beside_a_build("`scan`, all agents", partial(python, arguments, folder), folder, runs)


def large(top, count, runs):
    small, big = alternate({n: partial(cold, catalog(top, n)) for n in (count, 10 * count)}, runs).values()
    result = f"{big.seconds / small.seconds:.1f} times that of {count:,}; {big.megabytes:.0f} MB of memory"
    row(f"{10 * count:,} skills, empty cache", f"{big.seconds:.1f} s", result)


def index(top, count, runs):
    from playwright.sync_api import sync_playwright  # no other part needs a browser

    folder = catalog(top, 5 * count)
    python(BUILD, folder)
    page_file = folder / "site/skills/index.html"

    def first_search():
        with browser.new_page() as tab:
            began = time.perf_counter()
            tab.goto(page_file.as_uri(), wait_until="commit")
            tab.get_by_label("Filter skills").fill(name := f"skill-{5 * count - 1:05}")
            tab.wait_for_function("name => document.querySelector('.sk-rows .sk-name')?.textContent == name", arg=name)
            return time.perf_counter() - began

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        seconds = alternate({"index": first_search}, runs)["index"]
    title = f"The index of {5 * count:,} skills, from opening it to the result of a first search"
    row(title, f"{seconds:.2f} s", f"{page_file.stat().st_size / 1e6:.2f} MB of HTML")


PARTS = {part.__name__: part for part in (builds, serve, writes, scan, large, index)}


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)), help="Run this part. Can be repeated.")
@click.option("--skills", "count", default=1000, show_default=True)
@click.option("--runs", default=3, show_default=True)
def main(only, count, runs):
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    click.echo(f"{machine}\n\n| {count:,} skills | Time | Result |\n|---|--:|---|")
    with TemporaryDirectory() as folder:
        for name in only or PARTS:
            PARTS[name](Path(folder), count, runs)


if __name__ == "__main__":
    main()
