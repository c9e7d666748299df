"""Times `progress` on a simulated season, and `clips` against finding the same dives.

python benchmarks/season.py SCRATCH_FOLDER [--dives 20000] [--videos FOLDER]
"""

import argparse
import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from timing import run

from divescore import rules
from divescore.rows import Row
from divescore.venue import Said, open_venue

DIVERS, DAYS, DIVES_EACH = 20, 100, 12
FAULTS = ("rotation", "splash", "knees", "low")


def make_season(path, count):
    """Each diver repeats a few of their dives at each practice, and half of them improve."""
    rng = np.random.default_rng(0)
    boards = [(dive, height_m) for height_m in (1, 3) for dive in rules.listed_dives(height_m)[:40]]
    lists = [rng.choice(len(boards), DIVES_EACH, replace=False) for _ in range(DIVERS)]
    path.unlink(missing_ok=True)
    with open_venue(path, write=True).writing() as tables:
        for day in range(DAYS):
            video = f"{day:048x}"
            began = datetime(2026, 9, 1, 17) + timedelta(days=2 * day)
            tables.put_video(video, Path(f"{day}.mp4"), began)
            for turn in range(count // DAYS):
                diver = turn % DIVERS
                dive, height_m = boards[lists[diver][(day + turn // DIVERS // 3) % DIVES_EACH]]
                gain = (diver + 1) % 2 * day / DAYS
                score = round(float(np.clip(rng.normal(5 + 1.5 * gain, 0.7), 0, 10)), 1)
                angle_deg, dd = round(rng.normal(-15 + 14 * gain, 7)), rules.dd(dive, height_m)
                rotation = "short" if angle_deg < -10 else "over" if angle_deg > 10 else "vertical"
                row = Row(
                    *("", 30.0 * turn, "", dive.number, dive.name, height_m, dd),
                    *(score, score - 1, score + 1, rules.total(score, dd)),
                    commentary="Satisfactory: good height off the take-off, but a big splash.",
                    rotation=rotation,
                    entry_angle_deg=angle_deg,
                    splash="big",
                    flight_s=1.3,
                    rise_m=round(rng.normal(1.1, 0.12), 1),
                    distance_m=1.2,
                    takeoff_lean_deg=8,
                    launch_deg=12,
                    tightest_deg=120,
                    knees_deg=15,
                    come_out_s=0.3,
                    hips_at_entry_deg=10,
                )
                costs = [abs(angle_deg) / 10, *rng.uniform(0, 0.8, 3)]
                dive_id = tables.add_dive(video, row.entry_s)
                marked = round(2 * score) / 2 if rng.random() < 0.2 else None
                tables.say(dive_id, Said(marked, diver=f"Diver {chr(65 + diver)}"))
                losses = {name: round(cost, 2) for name, cost in zip(FAULTS, costs, strict=True)}
                tables.put_row(tables.dive(dive_id), row, losses)


def timed(title, *arguments, cache=None):
    before = os.times()
    seconds, megabytes, output = run("-m", "divescore", *arguments, cache=cache)
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    lines = len(output.splitlines())
    print(f"{title}: {seconds:.2f} s, {cpu_s:.2f} CPU s, {megabytes:.0f} MB, {lines} lines")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--dives", type=int, default=20_000)
    parser.add_argument("--videos", type=Path, help="footage in which to time clips")
    given = parser.parse_args()
    venue, page = given.scratch / "season.sqlite", given.scratch / "page"
    if given.dives:
        make_season(venue, given.dives)
        progress = ("progress", "--venue", venue)
        for format in ("table", "csv", "jsonl"):
            timed(f"progress as {format}", *progress, "--format", format)
        timed("progress with the team's page", *progress, "--report", page)
        timed("progress with one diver's page", *progress, "--diver", "Diver A", "--report", page)
    if given.videos:
        cache, clips = given.scratch / "cache", given.scratch / "clips"
        for folder in (cache, clips):
            shutil.rmtree(folder, ignore_errors=True)
        timed("finding the dives", "score", given.videos, cache=cache)
        timed("cutting them", "clips", given.videos, "-o", clips, cache=cache)
        timed("cutting again", "clips", given.videos, "-o", clips, cache=cache)


if __name__ == "__main__":
    main()
