"""Runs marked footage through the scoring pipeline, and keeps what the heads can learn from."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from divescore.find import Sighting
from divescore.follow import Track, follow
from divescore.follow.lean import entry_line_deg
from divescore.follow.skeleton import fit_skeleton
from divescore.follow.splash import Splash, follow_splash
from divescore.measure import measure
from divescore.network import Senses
from divescore.network.reading import Kind
from divescore.recognise import recognise
from divescore.schedule import Crew
from divescore.sheet import Mark, pair_marks
from divescore.simulate.tracks import Lesson
from divescore.study import Evidence, cut_pictures, describe, read
from divescore.train.alter import COPIES, alter
from divescore.train.award import Graded
from divescore.train.loop import Report
from divescore.verify import Verdict, verify


@dataclass(frozen=True)
class Observed:
    """One followed arc."""

    track: Track
    entry_s: float
    sureness: float
    verdict: Verdict
    splash: Splash
    looks: tuple[tuple[np.ndarray, np.ndarray], ...]  # appearance and scene, for each copy

    def lesson(self, mark: Mark) -> Lesson:
        """People mark the entry by the splash, frames late, so only the simulator teaches it."""
        takeoff_s = mark.extra.get("takeoff_s")
        takeoff = self.track.step(float(takeoff_s)) if takeoff_s else None
        return Lesson(self.track, Kind.DIVE, takeoff, None, mark.dive, mark.height_m)

    def graded(self, mark: Mark, senses: Senses) -> Graded:
        reading, skeleton = read(self.track, senses), fit_skeleton(self.track)
        seen = recognise(reading.table, mark.dive, mark.height_m)
        measured = measure(self.track, skeleton, self.splash, reading, self.verdict)
        line_deg = entry_line_deg(self.track, skeleton, self.splash, reading.entry)
        copies = tuple(Evidence(reading.table, measured, line_deg, *look) for look in self.looks)
        return Graded(copies, mark, seen)


def observe(sighting: Sighting, senses: Senses, seed: int) -> Observed | None:
    followed = follow(sighting, senses.look)
    if followed is None:
        return None
    sighting, track = followed
    reading = read(track, senses)
    splash = follow_splash(sighting, track, reading.entry)
    pictures = cut_pictures(sighting, track, reading, splash)
    rng = np.random.default_rng([seed, int(sighting.stills[0].pixels.sum())])
    copies = [pictures, *(alter(pictures, strength, rng) for strength, _ in COPIES)]
    verdict = verify(sighting, track, reading, senses.look) or Verdict(0.0, True)  # it was marked
    looks = tuple(describe(senses, each) for each in copies)
    entry_s = track.time_s(reading.entry)
    return Observed(track, entry_s, sighting.arc.confidence, verdict, splash, looks)


def observe_marked(
    marks: Mapping[Path, Sequence[Mark]], senses: Senses, seed: int, report: Report
) -> list[tuple[Mark, Observed]]:
    """Each marked dive that is found, in the videos' order."""
    pairs = []
    with closing(Crew(senses).view(list(marks), partial(observe, seed=seed))) as viewings:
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
