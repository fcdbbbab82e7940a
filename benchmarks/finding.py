"""Types tasks into a built catalog's filter, and counts how often an answer comes first, or in the first five rows.

A line of TASKS is a task, a tab, and the names of the skills that answer it, with a hyphen for a space in a name.
"""

import shutil
from pathlib import Path

import click
from harness import row
from playwright.sync_api import sync_playwright

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


def answered(tab, line):
    """For each of the first five rows, whether it is an answer."""
    task, answers = line.split("\t")
    tab.get_by_label("Filter skills").fill(task)
    names = tab.locator(".sk-rows .sk-name").all_text_contents()[:5]
    return [name.lower().replace(" ", "-") in answers.lower().split() for name in names]


@click.command(help=__doc__)
@click.argument("index_html", type=FILE)
@click.argument("tasks", type=FILE, nargs=-1, required=True)
def main(index_html, tasks):
    click.echo("| Set | Tasks | First | In the first five |\n|---|--:|--:|--:|")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(index_html.as_uri())
        for file in tasks:
            results = [answered(tab, line) for line in file.read_text(encoding="utf-8").splitlines()]
            counts = [sum(any(result[:rows]) for result in results) for rows in (1, 5)]
            row(file.name, str(len(results)), *(f"{count} ({count / len(results):.0%})" for count in counts))


if __name__ == "__main__":
    main()
