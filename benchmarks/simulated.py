"""Scores simulated videos, over photographs that training never saw, against their truth.

python benchmarks/simulated.py DATA_FOLDER SCRATCH_FOLDER [--dives N] [--model FILE]
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from divescore import Judge
from divescore.anatomy import Point
from divescore.rules import parse_dive
from divescore.train.scenes import read_scenes
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform, random_performance
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film_dive, set_up

PRACTICE = (("103B", 1), ("203C", 1), ("405C", 3), ("303B", 3), ("105B", 3), ("403C", 1))
BIAS_DIVES = 54
ORDINARY = Faults(entry_deg=5, low=0.3, loose=0.2, knees_deg=5)
GROWING = {
    "short": [{"entry_deg": -amount} for amount in (0, 20, 45)],
    "over": [{"entry_deg": amount} for amount in (0, 20, 45)],
    "low": [{"low": amount} for amount in (0, 0.5, 1)],
    "close": [{"close": amount} for amount in (0, 0.6, 1)],
    "loose": [{"loose": amount} for amount in (0, 0.5, 1)],
    "leaning": [{"lean_deg": amount} for amount in (0, 12, 24)],
    "late": [{"late": amount} for amount in (0, 0.7, 1)],
    "bent knees": [{"knees_deg": amount} for amount in (0, 25, 50)],
}


def filmed(path, performance, look, photograph, seed, mirrored=False):
    """Films the dive, unless an earlier run has."""
    if not path.exists():
        rng = np.random.default_rng(seed)
        shoot = set_up(performance.height_m, rng, photograph)
        shoot = replace(shoot, shake_px=rng.choice([0, 12]), bystanders=rng.integers(3))
        film_dive(path, shoot, Turn(performance, look), mirrored, crf=int(rng.integers(20, 31)))
    return path


def scored(judge, paths):
    """The scored row of each video, or None."""
    rows = {row.file: row for row in judge.score(*paths) if row.score is not None}
    return [rows.get(path.as_posix()) for path in paths]


def true_measurements(performance):
    centre = performance.keypoints(np.arange(0, performance.entry_s, 0.01))[:, Point.CENTRE]
    return {
        **vars(performance.form),
        "flight_s": performance.entry_s,
        "rise_m": centre[:, 1].max() - centre[0, 1],
        "distance_m": performance.water[0],
    }


def whole_table(judge, scenes, scratch, count, seed):
    truths, paths = [], []
    for index in range(seed, seed + count):
        rng = np.random.default_rng([1, index])
        truths.append(random_performance(rng))
        path, scene = scratch / f"any-{index}.mp4", scenes[index % len(scenes)]
        paths.append(filmed(path, truths[-1], Look.random(rng), scene, index, index % 2))
    pairs = [(truth, row) for truth, row in zip(truths, scored(judge, paths), strict=True) if row]
    named = [(truth.dive.number, row.dive) for truth, row in pairs if row.dive]
    heights = [(truth.height_m, row.height_m) for truth, row in pairs if row.height_m]
    print(f"{count} dives, {len(pairs)} scored")
    for name, given in (("dive", named), ("height", heights)):
        wrong = Counter(pair for pair in given if pair[0] != pair[1])
        print(f"{name}: given {len(given)}, right {len(given) - wrong.total()}; {dict(wrong)}")
    for column in true_measurements(truths[0]):
        both = np.array(
            [(true_measurements(t)[column], getattr(r, column)) for t, r in pairs], float
        )
        errors = np.diff(both[np.isfinite(both).all(1)])
        print(
            f"{column}: given {len(errors)}, mean error {np.abs(errors).mean():.2f},"
            f" median {np.median(np.abs(errors)):.2f}, bias {np.median(errors):.2f}"
        )


def practice_dive(
    scratch, scenes, index, name, faults=ORDINARY, build=None, mirrored=False, **look
):
    number, height_m = PRACTICE[index % len(PRACTICE)]
    rng = np.random.default_rng([2, index])
    plain = Look.random(rng, tone=0.1)
    performance = perform(parse_dive(number), height_m, faults, build or Build(), rng)
    path, scene = scratch / f"{name}-{index}.mp4", scenes[(3 * index) % len(scenes)]
    return filmed(path, performance, replace(plain, **look), scene, index, mirrored)


def awards(judge, paths):
    return np.array([row and row.score for row in scored(judge, paths)], float)


def growing_faults(judge, scenes, scratch):
    for fault, amounts in GROWING.items():
        table = [
            awards(
                judge,
                [
                    practice_dive(
                        scratch, scenes, index, f"{fault}{step}", replace(ORDINARY, **amount)
                    )
                    for index in range(4)
                ],
            )
            for step, amount in enumerate(amounts)
        ]
        print(f"{fault}: mean award {np.nanmean(table, 1).round(1)} as it grows")


def bias(judge, scenes, scratch, count):
    changes = {
        "plain": {},
        "darkest skin": {"skin": Look.random(np.random.default_rng(0), tone=1).skin},
        "suit": {"suit": np.array([220, 40, 60]), "long_shorts": True},
        "body": {"build": Build(0.95, 1, 0.92, 1.1, 1.12, woman=True)},
        "direction": {"mirrored": True},
    }
    table = {
        name: awards(
            judge, [practice_dive(scratch, scenes, i, name, **change) for i in range(count)]
        )
        for name, change in changes.items()
    }
    for name in list(changes)[1:]:
        moves = table[name] - table["plain"]
        print(
            f"{name}: moves the award by {np.nanmean(np.abs(moves)):.2f},"
            f" on balance {np.nanmean(moves):+.2f}, over {np.isfinite(moves).sum()} dives"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--dives", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2000, help="seeds under 2000 guided the design")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    judge, scenes = Judge.load(arguments.model), read_scenes(arguments.data / "pool_scenes")[1]
    whole_table(judge, scenes, arguments.scratch, arguments.dives, arguments.seed)
    growing_faults(judge, scenes, arguments.scratch)
    bias(judge, scenes, arguments.scratch, BIAS_DIVES)


if __name__ == "__main__":
    main()
