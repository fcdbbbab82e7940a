"""Starting git so that it asks nothing and runs nothing, and stopping it with all that it started."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from ..errors import SkillsError

Process = subprocess.Popen[bytes]
Config = Sequence[tuple[str, str]]

_OLDEST = (2, 31)  # the first to take configuration from the environment
_ENVIRONMENT = {
    "LC_ALL": "C",  # we read its messages
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # the same, for a git too old to know that
}
_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "gc.auto": "0",
    "maintenance.auto": "false",
    "core.longpaths": "true",
}
# Git gives these to a hook. They would point every command at that hook's repository, or change what a path means.
_NOT_INHERITED = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG_PARAMETERS"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
}


def start(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    config: Config = (),
    stdin: IO[bytes] | int = subprocess.PIPE,
    stderr: int = subprocess.PIPE,
) -> Process:
    """Configuration goes through the environment, so that none of it is in a command line or on disk."""
    variables = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    variables |= {**_ENVIRONMENT, **environment}
    for number, (key, value) in enumerate([*_CONFIG.items(), *config], int(variables.get("GIT_CONFIG_COUNT") or 0)):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        variables["GIT_CONFIG_COUNT"] = str(number + 1)
    try:
        return subprocess.Popen(
            [_program(*os.get_exec_path()), *arguments],
            cwd=folder,
            env=variables,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,  # no terminal to prompt on, and one group to stop
        )
    except OSError as error:
        raise SkillsError(f"git cannot be started in {folder}: {error.strerror}.") from None


@cache
def _program(*search_path: str) -> str:
    """By its full path: Windows would look in the current folder first, where a pull request can put a git.exe."""
    name = "git.exe" if sys.platform == "win32" else "git"
    places = (os.path.join(folder, name) for folder in search_path if os.path.isabs(folder))
    if not (program := next(filter(shutil.which, places), None)):
        raise SkillsError("git is not installed, or not on PATH. Install it.")
    said = subprocess.run([program, "version"], capture_output=True, text=True, check=False).stdout
    if (version := re.search(r"(\d+)\.(\d+)", said)) and tuple(map(int, version.groups())) < _OLDEST:
        raise SkillsError(f"git {version[0]} is too old. Install {_OLDEST[0]}.{_OLDEST[1]} or later.")
    return program


def stop(process: Process) -> None:
    """End it, with its helpers, if it still runs, and close its pipes."""
    with suppress(OSError), process:  # it may just have ended
        if process.returncode is not None:
            return
        if sys.platform == "win32":
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Git has a session of its own, so a signal that ended Python on the spot would leave it running."""
    is_main = threading.current_thread() is threading.main_thread()
    endings = [one for one in signal.Signals if is_main and one.name in ("SIGTERM", "SIGHUP")]
    unhandled = [one for one in endings if signal.getsignal(one) == signal.SIG_DFL]
    for one in unhandled:
        signal.signal(one, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for one in unhandled:
            signal.signal(one, signal.SIG_DFL)
