import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Every run starts with an empty cache, and leaves the user's alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIVESCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def footage():
    """The folder of real footage, which may not be redistributed."""
    folder = os.environ.get("DIVESCORE_FOOTAGE")
    if not folder:
        pytest.skip("needs real footage: set DIVESCORE_FOOTAGE to the data folder")
    return Path(folder)


@pytest.fixture(scope="session")
def judge(private_cache):
    from divescore import Judge

    with Judge.load(device="cpu") as loaded:
        yield loaded


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def divescore():
    """Runs the real command, and adds its CSV to the result as `rows`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "divescore", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        result.rows = list(csv.DictReader(io.StringIO(result.stdout)))
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def stage():
    """Sets up a simulated dive at a drawn pool, as its shoot and its turn."""
    import numpy as np

    from divescore.rules import parse_dive
    from divescore.train.simulate.body import Build
    from divescore.train.simulate.flight import perform
    from divescore.train.simulate.paint import Look
    from divescore.train.simulate.technique import Faults
    from divescore.train.simulate.video import Turn, set_up

    def make(dive="103B", height_m=1, seed=0, camera=None, size=(480, 270), **faults):
        dive = parse_dive(dive) if isinstance(dive, str) else dive
        faults = Faults(**{"low": 0.3, "loose": 0.1} | faults)
        performance = perform(dive, height_m, faults, Build(), np.random.default_rng(seed))
        angles = {"yaw_deg": 5, "pitch_deg": 8} | (camera or {})
        shoot = set_up(height_m, np.random.default_rng(0), size=size, **angles)
        return shoot, Turn(performance, Look.random(np.random.default_rng(seed)))

    return make
