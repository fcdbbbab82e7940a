"""JSON for a CI host."""

import json


def report_json(report: object) -> str:
    """Safe in a log too: a runner obeys `##[` anywhere in a line, and a terminal obeys DEL."""
    return json.dumps(report, indent=2).replace("##", "\\u0023\\u0023").replace("\x7f", "\\u007f") + "\n"
