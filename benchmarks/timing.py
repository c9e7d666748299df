"""Runs a command, and measures its time and the memory of all its processes together."""

import csv
import io
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

SAMPLE_S = 0.2


def busy_s():
    """The CPU seconds of all the commands that have been run so far."""
    return os.times().children_user + os.times().children_system


def run(*arguments, cache=None):
    """Runs Python, and gives its seconds, its peak memory in MB and its output.

    The cache of analyses is empty, unless the folder of one is given.
    """
    if cache is None:
        with TemporaryDirectory() as empty:
            return run(*arguments, cache=empty)
    settings = os.environ | {"DIVESCORE_CACHE": str(cache)}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, env=settings
    )
    with ThreadPoolExecutor(1) as reader:
        output = reader.submit(process.communicate)
        while wait([output], SAMPLE_S).not_done:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
    if process.returncode:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - start, peak / 1e6, output.result()[0].decode()


def score(path, *options, cache=None):
    """The command's seconds, megabytes and rows."""
    seconds, megabytes, output = run("-m", "divescore", "score", path, *options, cache=cache)
    return seconds, megabytes, list(csv.DictReader(io.StringIO(output)))
