"""How error falls with marks, at made-over London venues and a simulated one.

python benchmarks/calibration.py DATA_FOLDER WORK_FOLDER SCRATCH_FOLDER [--only PART]

The `london` part needs `train --folds` in WORK_FOLDER. The `recognition` part counts wrong and
blank dive numbers at two hard simulated venues, before and after 30 dives have been corrected.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import cv2
import numpy as np
from london import london_marks
from recordings import steady_frames

from divescore import Judge
from divescore.rules import dd, listed_dives, parse_dive
from divescore.scoring.award.learned import VenueAward, most_telling
from divescore.scoring.recognise import recognise
from divescore.train.scenes import read_scenes
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film, film_dive, set_up
from divescore.venue.recognition import Label, VenueRecognition
from divescore.video.writer import write_video

COUNTS, SEEDS, TESTED = (5, 10, 15, 20, 30, 60, 100), 20, 35
TEAM = {1.0: "103B 203C 303C 403C 201B 5132D", 3.0: "105B 205C 305C 405C 403B 301B"}
SIMULATED_DIVES = 140
# Each venue's seed, scene, camera and lists for 1 m and 3 m. Most dives are done in both tuck and
# pike, so knowing the list is not enough. The method's constants were chosen on the first alone.
HARD_VENUES = {
    "oblique": (
        6,
        3,
        {"yaw_deg": 30},
        "103B 103C 203B 203C 403C 5132D",
        "105B 105C 403B 403C 303C 5231D",
    ),
    "gallery": (
        7,
        9,
        {"yaw_deg": -20, "pitch_deg": 28},
        "104B 104C 403B 403C 302C 5223D",
        "105B 105C 205B 205C 303B 5134D",
    ),
}
TEAM_DIVES, STRANGERS, CORRECTED = 84, 24, 30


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


def hard_practice(data, scratch, name):
    """Each video with its dive and height: dim, blurred, compressed and seen at an angle. The last
    `STRANGERS` are dives that the team never does."""
    seed, photograph, camera, *lists = HARD_VENUES[name]
    scene, videos = read_scenes(data / "pool_scenes")[1][photograph], {}
    team = [[parse_dive(number) for number in numbers.split()] for numbers in lists]
    for index in range(TEAM_DIVES + STRANGERS):
        rng, height_m = np.random.default_rng([seed, index]), (1.0, 3.0)[index % 2]
        own, listed = team[index % 2], listed_dives(height_m)
        others = [d for d in listed if d not in team[0] + team[1] and dd(d, height_m) < 2.8]
        dive = rng.choice(own if index < TEAM_DIVES else [d for d in others if not d.flying])
        path = scratch / f"{name}-{index}.mp4"
        videos[path] = dive, height_m
        if not path.exists():
            performance = perform(dive, height_m, Faults.random(rng), Build.random(rng), rng)
            turn = Turn(performance, Look.random(rng))
            shoot = set_up(height_m, np.random.default_rng(0), scene, (480, 270), **camera)
            frames = film(shoot, [turn], np.arange(0, turn.entry_s + 1.1, 1 / 30))
            dim = (cv2.addWeighted(one, 0.2, two, 0.45, 25) for one, two in pairwise(frames))
            write_video(path, dim, crf=31)
    return videos


def hard_venue(videos):
    """The evidence, dive and height of each that was scored: the team's, and the strangers'."""
    strangers, parts = list(videos)[TEAM_DIVES:], ([], [])
    with Judge.load() as judge:
        for each in judge.examine(list(videos)):
            if each.assessment:
                parts[each.video in strangers].append((each.analysis.evidence, *videos[each.video]))
    return parts


def recognition(name, team, strangers):
    """Shares of wrong and of blank numbers on dives that were never corrected, over seeds."""

    def faults(chances, dives):
        named = [(recognise(chances(seen), None, None).dive, dive) for seen, dive, _ in dives]
        return np.mean([(said not in (None, dive), said is None) for said, dive in named], 0)

    shares = {"no marks": [], "odds alone": [], "fine-tuned": []}
    for seed in range(SEEDS):
        order = [team[index] for index in np.random.default_rng(seed).permutation(len(team))]
        labels, tested = [Label(*each) for each in order[:CORRECTED]], order[CORRECTED:]
        unseen = [replace(label, evidence=None) for label in labels]
        ways = (attrgetter("table"), *(VenueRecognition.fit(x).chances for x in (unseen, labels)))
        for results, chances in zip(shares.values(), ways, strict=True):
            results.append([*faults(chances, tested), *faults(chances, strangers)])
    print(f"\n{name}: {len(team)} of the team's dives and {len(strangers)} others were scored")
    print(f"  {'':12} team: wrong blank   others: wrong blank")
    for way, results in shares.items():
        print("  {:12} {:11.0%} {:5.0%} {:15.0%} {:5.0%}".format(way, *np.mean(results, 0)))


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
    parser.add_argument("--only", choices=("london", "simulated", "recognition"))
    arguments = parser.parse_args()
    data, scratch = arguments.data, arguments.scratch
    scratch.mkdir(parents=True, exist_ok=True)
    if arguments.only in (None, "london"):
        for look, rate in ((green_hall, 25), (dim_wide, 30)):
            videos = made_over(data, scratch, look, rate)
            curves(look.__name__, *london_venue(videos, arguments.work))
    if arguments.only in (None, "simulated"):
        curves("simulated", *simulated_venue(simulated_practice(data, scratch)))
    if arguments.only in (None, "recognition"):
        for name in HARD_VENUES:
            recognition(name, *hard_venue(hard_practice(data, scratch, name)))


if __name__ == "__main__":
    main()
