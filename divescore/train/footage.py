"""Runs marked footage through the scoring pipeline, and keeps what the heads can learn from."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from divescore.find import Sighting
from divescore.follow import Track, follow
from divescore.follow.skeleton import fit_skeleton
from divescore.follow.splash import Splash, follow_splash
from divescore.measure import measure
from divescore.network.model import Network
from divescore.network.temporal import Kind
from divescore.recognise import recognise
from divescore.schedule import view
from divescore.sheet import Mark, pair_marks
from divescore.simulate.tracks import Lesson
from divescore.study import cut_pictures, describe, read
from divescore.train.award import Graded, alter
from divescore.train.loop import Report

ALTERED_COPIES = 2


@dataclass(frozen=True)
class Observed:
    """One followed arc."""

    track: Track
    entry_s: float
    sureness: float
    splash: Splash
    appearances: np.ndarray  # (copies, 5, 448)
    scenes: np.ndarray  # (copies, 448)

    def lesson(self, mark: Mark) -> Lesson:
        """People mark the entry by the splash, frames late, so only the simulator teaches it."""
        takeoff_s = mark.extra.get("takeoff_s")
        takeoff = self.track.step(float(takeoff_s)) if takeoff_s else None
        return Lesson(self.track, Kind.DIVE, takeoff, None, mark.dive, mark.height_m)

    def graded(self, mark: Mark, network: Network) -> Graded:
        assert mark.score is not None
        reading = read(self.track, network)
        seen = recognise(reading.table, mark.dive, mark.height_m)
        skeleton = fit_skeleton(self.track)
        measured = measure(self.track, skeleton, self.splash, reading.takeoff, reading.entry, True)
        diver, dive, height_m = (
            mark.diver or mark.file,
            seen.likeliest_dive,
            seen.likeliest_height_m,
        )
        return Graded(self.appearances, self.scenes, measured, dive, mark.score, diver, height_m)


def observe(sighting: Sighting, network: Network, seed: int) -> Observed | None:
    followed = follow(sighting, network.look)
    if followed is None:
        return None
    sighting, track = followed
    reading = read(track, network)
    splash = follow_splash(sighting, track, reading.entry)
    pictures = cut_pictures(sighting, track, reading, splash)
    rng = np.random.default_rng([seed, int(sighting.stills[0].pixels.sum())])
    copies = [pictures, *(alter(pictures, rng) for _ in range(ALTERED_COPIES))]
    appearances, scenes = map(
        np.stack, zip(*(describe(network, each) for each in copies), strict=True)
    )
    entry_s = track.time_s(reading.entry)
    return Observed(track, entry_s, sighting.arc.confidence, splash, appearances, scenes)


def observe_marked(
    marks: Mapping[Path, Sequence[Mark]], network: Network, seed: int, report: Report
) -> list[tuple[Mark, Observed]]:
    """Each marked dive that is found, in the videos' order."""
    pairs = []
    with closing(view(list(marks), partial(observe, network=network, seed=seed))) as viewings:
        for done, viewing in enumerate(viewings, 1):
            found = [each for burst in viewing.bursts() for each in burst if each]
            its_marks = marks[viewing.path]
            if all(mark.entry_s is None for mark in its_marks):
                found = sorted(found, key=lambda each: each.sureness)[-1:]
            paired = pair_marks(its_marks, [each.entry_s for each in found])
            pairs += [
                (m, each) for m, each in zip(paired, found, strict=True) if m and not m.failed
            ]
            report("footage", done, len(marks), {})
    return pairs
