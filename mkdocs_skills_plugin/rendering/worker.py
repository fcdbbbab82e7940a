"""A process that renders files: a line of JSON in, a line out, whose first digit says if it may be cached."""

import gc
import signal
import sys

import msgspec

from .highlight import MOST_FAILURES, Highlighter
from .markdown import render
from .parts import Job, Rendered


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C is the build's to report
    gc.set_threshold(50_000)
    highlighter = Highlighter()
    for line in sys.stdin.buffer:
        failures = highlighter.failures
        job = msgspec.json.decode(line, type=Job)
        rendered = render(job.markdown, highlighter.html)
        code = [highlighter.html(job.language, job.code)] if job.code else []
        result = Rendered([*code, *rendered.parts], rendered.headings)
        sys.stdout.buffer.write(
            b"%d%b\n" % (highlighter.failures == failures < MOST_FAILURES, msgspec.json.encode(result))
        )
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
