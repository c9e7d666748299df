import json
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from divescore import Judge
from divescore.venue import open_venue

PATIENCE_S = 300


class Review:
    """The real command, running."""

    def __init__(self, venue, *arguments):
        command = [sys.executable, "-m", "divescore", "review", *arguments, "--venue", venue]
        self.process = subprocess.Popen(
            [*command, "--no-browser"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.venue, self.address = venue, self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()

    def ask(self, path, sent=None, **headers):
        body = None if sent is None else json.dumps(sent).encode()
        address = path if path.startswith("http") else self.address + path
        request = Request(address, body, {"Content-Type": "application/json"} | headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE_S
        while not holds(state := self.ask("state")):
            assert time.monotonic() < deadline, state
            time.sleep(0.1)
        return state

    def read(self):
        """The dives, once every video has been read."""
        return self.until(lambda state: state["dives"] and not state["activity"])["dives"]

    def stored(self):
        return open_venue(self.venue).dives()


@pytest.fixture(scope="session")
def six_dives(private_cache):
    """A video that is in the cache."""
    video = Path(__file__).parents[2] / "venue" / "released" / "practice.mp4"
    with Judge.load() as judge:
        judge.score(video)
    return video


@pytest.fixture
def review(tmp_path):
    started = []

    def start(*arguments):
        started.append(Review(tmp_path / "pool.sqlite", *arguments))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        assert "Traceback" not in each.process.communicate()[1]
