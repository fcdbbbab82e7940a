"""What the tests of remote sources share."""

import os
import subprocess
import sys

import pytest
import yaml
from support import write

TOKEN = "s3cret-value"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and shell scripts")


def names(snapshots):
    return [one["name"] for snapshot in snapshots for one in snapshot["skills"]]


def clone_in(cache):
    [clone] = cache.glob("remotes/*.git")
    return clone


def start_scan(folder, url):
    plugin = {"sources": [{"repo": url}], "cache_dir": "cache"}
    write(folder, {"mkdocs.yml": yaml.safe_dump({"plugins": [{"skills": plugin}]})})
    arguments = [sys.executable, "-P", "-m", "mkdocs_skills_plugin", "scan", "--json"]
    return subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
