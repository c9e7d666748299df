"""Keeps a venue as a release made it: python tests/venue/released/make.py COMMIT FILE

That commit's own code calibrates `practice.mp4`, six simulated dives, with `marks.csv`.
format-1.safetensors is from 4000fd7, which needs PyAV 18, and format-2.safetensors from 32c6563.
The video is filmed only if it is missing, since the venues know it by its content.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from divescore.rules import parse_dive
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film, set_up
from divescore.video.writer import write_video

HERE = Path(__file__).parent.resolve()
DIVES = [("103B", 0), ("103B", 25), ("203C", -20), ("103B", 10), ("403C", -35), ("103B", -8)]
APART_S = 6


def film_practice(video):
    turns = []
    for seed, (number, entry_deg) in enumerate(DIVES):
        rng, faults = np.random.default_rng(seed), Faults(entry_deg=entry_deg, low=0.3, loose=0.1)
        performance = perform(parse_dive(number), 1, faults, Build(), rng)
        turns.append(Turn(performance, Look.random(rng), 3 + APART_S * seed))
    shoot = set_up(1, np.random.default_rng(0), size=(480, 270), yaw_deg=5, pitch_deg=8)
    write_video(video, film(shoot, turns, np.arange(0, turns[-1].entry_s + 1.5, 1 / 30)), crf=26)


if __name__ == "__main__":
    commit, name = sys.argv[1:]
    if not (HERE / "practice.mp4").exists():
        film_practice(HERE / "practice.mp4")
    with TemporaryDirectory() as code:
        subprocess.run(f"git archive {commit} divescore | tar x -C {code}", shell=True, check=True)
        command = ["calibrate", "practice.mp4", "--sheet", "marks.csv", "--venue", HERE / name]
        settings = os.environ | {"PYTHONPATH": os.pathsep.join([code, *sys.path])}
        subprocess.run([sys.executable, "-m", "divescore", *command], cwd=HERE, env=settings)
