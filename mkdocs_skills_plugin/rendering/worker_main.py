"""The program that a `Worker` runs. It renders a file of jobs into a file of results, and prints a line for each."""

import gc
import signal
import sys

import msgspec

from .highlight import MOST_FAILURES, Highlighter
from .markdown import render
from .parts import Job, Rendered


def main(jobs_path: str, results_path: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C is the build's to report
    gc.set_threshold(50_000)
    highlighter = Highlighter()
    with open(jobs_path, "rb") as jobs, open(results_path, "ab") as results:
        for line in jobs:
            failures = highlighter.failures
            job = msgspec.json.decode(line, type=Job)
            rendered = render(job.markdown, highlighter.html)
            code = [highlighter.html(job.language, job.code, with_anchors=not job.markdown)] if job.code else []
            size = results.write(msgspec.json.encode(Rendered([*code, *rendered.parts], rendered.headings)))
            results.flush()
            print(size, "final" if highlighter.failures == failures < MOST_FAILURES else "plain", flush=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:  # such as a full disk
        sys.exit(f"Error: {error.strerror}.")
