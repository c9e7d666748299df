"""Scores long recordings: real clips joined end to end, and a simulated fixed-camera practice.

python benchmarks/recordings.py DATA_FOLDER SCRATCH_FOLDER [--minutes 60]
"""

import argparse
import csv
import json
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from timing import score

from divescore.rules import listed_dives
from divescore.train.scenes import read_scenes
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film, set_up
from divescore.video import Video, list_videos
from divescore.video.writer import write_video

RATE = 30
DIVE_EVERY_S = 15
FOUND_WITHIN_S = 0.25


def steady_frames(path, size=(320, 240), rate=RATE):
    """A clip's frames at one size and a constant rate."""
    shown = 0
    with Video(path) as video:
        for frame in video.frames():
            pixels = cv2.resize(frame.pixels, size) if size else frame.pixels
            while shown <= frame.time_s * rate + 0.01:
                shown += 1
                yield pixels


def real_dives(data):
    """Each whole real-time dive of London and UCF, as its file and entry."""
    dives = []
    for folder in (data / "london", data / "other_pools"):
        with (folder / "labels.csv").open(encoding="utf-8") as sheet:
            dives += [
                (folder / label["file"], float(label["entry_s"]))
                for label in csv.DictReader(sheet)
                if label["file"].startswith(("videos", "ucf"))
                and (label.get("complete", "1"), label.get("slow_motion", "0")) == ("1", "0")
            ]
    return [dives[index] for index in np.random.default_rng(0).permutation(len(dives))]


def join(path, data, length_s):
    entries_s = []

    def frames():
        count, others = 0, cycle(list_videos([data / "no_dive"]))
        for clip, entry_s in cycle(real_dives(data)):
            if count > (length_s - DIVE_EVERY_S) * RATE:
                return
            entries_s.append(count / RATE + entry_s)
            while clip:
                for pixels in islice(steady_frames(clip), 12 * RATE):
                    count += 1
                    yield pixels
                clip = next(others) if count < len(entries_s) * DIVE_EVERY_S * RATE else None

    write_video(path, frames())
    return entries_s


def practise(path, data, length_s):
    rng = np.random.default_rng(1)  # seed 0, over photograph 4, guided the finder
    scene = read_scenes(data / "pool_scenes")[1][9]
    shoot = replace(set_up(3, rng, scene, (480, 270), yaw_deg=20), bystanders=2)
    turns = []
    for takeoff_s in np.arange(5, length_s - 10, DIVE_EVERY_S):
        height_m, side_m = ((3.0, 0), (1.0, 2.5))[rng.integers(2)]
        dives = [dive for dive in listed_dives(height_m) if dive.half_somersaults <= 5]
        dive = dives[rng.integers(len(dives))]
        performance = perform(dive, height_m, Faults.random(rng), Build.random(rng), rng)
        turns.append(Turn(performance, Look.random(rng), takeoff_s + rng.uniform(0, 6), side_m))
    write_video(path, film(shoot, turns, np.arange(0, length_s, 1 / RATE)))
    return [turn.entry_s for turn in turns]


def recording(make, data, scratch, minutes):
    """The video and its true entries, made unless an earlier run has."""
    path = scratch / f"{make.__name__}-{minutes:g}.mp4"
    truth = path.with_suffix(".json")
    if not truth.exists():
        truth.write_text(json.dumps(make(path, data, 60 * minutes)))
    return path, np.array(json.loads(truth.read_text()))


def report(path, entries_s):
    seconds, memory_mb, rows = score(path)
    rows = [row for row in rows if row["status"] != "no_dive"]
    gaps_s = np.abs([float(row["entry_s"] or "inf") - entries_s for row in rows])
    false = [row for row, gap_s in zip(rows, gaps_s.min(1), strict=True) if gap_s > 1]
    print(
        f"{path.name}: found {np.sum(gaps_s.min(0) <= FOUND_WITHIN_S)} of {len(entries_s)},"
        f" twice {np.sum((gaps_s <= 1).sum(0) > 1)}, false rows {len(false)}"
        f" ({sum(bool(row['score']) for row in false)} scored), {seconds:.0f} s, {memory_mb:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    for make, share in ((join, 0.1), (join, 1), (practise, 1)):
        report(*recording(make, arguments.data, arguments.scratch, share * arguments.minutes))


if __name__ == "__main__":
    main()
