"""How error falls with marks, at made-over London venues and a simulated one.

python benchmarks/calibration.py DATA_FOLDER WORK_FOLDER SCRATCH_FOLDER    (after `train --folds`)
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from london import london_marks
from recordings import steady_frames

from divescore import Judge
from divescore.rules import parse_dive
from divescore.scoring.award.learned import VenueAward, most_telling
from divescore.train.recipe import read_scenes
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film_dive, set_up
from divescore.video.writer import write_video

COUNTS, SEEDS, TESTED = (5, 10, 15, 20, 30, 60, 100), 20, 35
TEAM = {1.0: "103B 203C 303C 403C 201B 5132D", 3.0: "105B 205C 305C 405C 403B 301B"}
SIMULATED_DIVES = 140


def green_hall(pixels):
    """Mirrored, with a green cast, cropped and widened."""
    cast = cv2.transform(
        pixels[:, ::-1], np.array([[0.85, 0, 0, 8], [0.05, 0.95, 0.08, 5], [0, 0.1, 0.7, 0]])
    )
    return cv2.resize(cast[4:-4, 20:-10], (512, 308))


def dim_wide(pixels):
    """Dark and flat, with the diver smaller, between black bars."""
    dim = cv2.resize(
        cv2.convertScaleAbs(pixels, alpha=0.6, beta=15), (240, 180), interpolation=cv2.INTER_AREA
    )
    return np.pad(dim, ((0, 0), (40, 40), (0, 0)))


def made_over(data, scratch, look, rate):
    """Folds 3-5 as another venue: each video with its true mark."""
    videos = {}
    for video, (mark,) in london_marks(data).items():
        if mark.extra["fold"] in "345":
            path = scratch / f"{look.__name__}-{video.name}"
            if not path.exists():
                write_video(path, map(look, steady_frames(video, None, rate)), rate)
            videos[path] = mark
    return videos


def london_venue(videos, work):
    """The coach gives a mark less, spreads marks more, and takes another 0.8 off reverse dives."""
    dives, marks = [], []
    for fold in "345":
        judge = Judge.load(work / f"without-fold-{fold}.safetensors")
        for judged in judge.examine(
            [v for v, mark in videos.items() if mark.extra["fold"] == fold]
        ):
            if judged.assessment:
                true = videos[judged.video]
                dives.append(judged.assessment)
                marks.append(6.7 + 1.1 * (true.score - 7.7) - 0.8 * (true.dive.direction == 3))
    return dives, np.clip(np.round(2 * np.array(marks)) / 2, 0.5, 10)


def simulated_practice(data, scratch):
    """Each video with the mark of a coach who minds knees and shape more, and the entry less."""
    scene, videos = read_scenes(data / "pool_scenes")[1][7], {}
    for index in range(SIMULATED_DIVES):
        rng, height_m = np.random.default_rng([5, index]), (1.0, 3.0)[index % 2]
        faults, path = Faults.random(rng), scratch / f"practice-{index}.mp4"
        lost = (
            0.04 * abs(faults.entry_deg) + faults.low + 2.8 * faults.loose + 0.05 * faults.knees_deg
        )
        videos[path] = np.clip(round(2 * (8.5 - lost + rng.normal(0, 0.25))) / 2, 0.5, 10)
        if not path.exists():
            dive = parse_dive(rng.choice(TEAM[height_m].split()))
            turn = Turn(perform(dive, height_m, faults, Build.random(rng), rng), Look.random(rng))
            film_dive(path, set_up(height_m, np.random.default_rng(0), scene), turn)
    return videos


def simulated_venue(videos):
    judged = [each for each in Judge.load().examine(list(videos)) if each.assessment]
    return [each.assessment for each in judged], np.array([videos[each.video] for each in judged])


def curves(title, dives, marks):
    """Mean error on dives that are never marked, over seeds."""
    errors = {
        name: np.zeros((SEEDS, len(COUNTS))) for name in ("random", "suggested", "offset and slope")
    }
    shipped = np.array([dive.award.score for dive in dives])
    for seed in range(SEEDS):
        tested, pool = np.split(np.random.default_rng(seed).permutation(len(dives)), [TESTED])
        suggested = pool[most_telling([], [dives[i] for i in pool], max(COUNTS))]
        for column, count in enumerate(COUNTS):
            said = {
                "offset and slope": np.polyval(
                    np.polyfit(shipped[pool[:count]], marks[pool[:count]], 1), shipped[tested]
                )
            }
            for name, chosen in (("random", pool[:count]), ("suggested", suggested[:count])):
                coach = VenueAward.fit([dives[i] for i in chosen], marks[chosen])
                said[name] = [
                    award.printed()[0] for award in coach.awards([dives[i] for i in tested])
                ]
            for name, scores in said.items():
                errors[name][seed, column] = np.abs(scores - marks[tested]).mean()
    familiar = np.mean([dive.award.calibrated for dive in dives])
    print(f"\n{title}: {len(dives)} dives, {familiar:.0%} taken as familiar")
    print(
        f"  no marks {np.abs(shipped - marks).mean():.2f},"
        f" the median {np.abs(np.median(marks) - marks).mean():.2f}"
    )
    print(f"  {'marks':18}", *(f"{count:5}" for count in COUNTS))
    for name, table in errors.items():
        print(f"  {name:18}", *(f"{error:5.2f}" for error in table.mean(0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "scratch"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    data, scratch = arguments.data, arguments.scratch
    scratch.mkdir(parents=True, exist_ok=True)
    for look, rate in ((green_hall, 25), (dim_wide, 30)):
        curves(look.__name__, *london_venue(made_over(data, scratch, look, rate), arguments.work))
    curves("simulated", *simulated_venue(simulated_practice(data, scratch)))


if __name__ == "__main__":
    main()
