"""Marked footage as the scoring pipeline analyses it, with what the heads learn from each dive."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from divescore.analyse.analyser import Analyser
from divescore.analyse.analysis import Evidence, Geometry
from divescore.analyse.appearance import cut_pictures, describe
from divescore.analyse.replay import replay
from divescore.network.reading import Kind
from divescore.scoring.recognise import recognise
from divescore.sheet import Mark, pair_marks
from divescore.train.augment import COPIES, augment
from divescore.train.award import Graded
from divescore.train.loop import Report
from divescore.train.simulate.tracks import TrackSample

Found = tuple[Path, Mark, Geometry, Evidence]


def find_marked(
    marks: Mapping[Path, Sequence[Mark]], analyser: Analyser, report: Report
) -> Iterator[Found]:
    """Each marked dive that is found, in the videos' order."""
    with closing(analyser.analyse(marks, verified=True)) as videos:
        for done, video in enumerate(videos, 1):
            its_marks = marks[video.path]
            found = [
                (d.confidence, d.geometry, d.evidence) for d in video if d.geometry and d.evidence
            ]
            if all(mark.entry_s is None for mark in its_marks):
                found = sorted(found, key=lambda each: each[0])[-1:]
            paired = pair_marks(its_marks, [each.track.time_s(each.entry) for _, each, _ in found])
            for mark, (_, geometry, evidence) in zip(paired, found, strict=True):
                if mark and not mark.failed:
                    yield video.path, mark, geometry, evidence
            report("footage", done, len(marks), {})


def track_sample(mark: Mark, geometry: Geometry) -> TrackSample:
    """People mark the entry by the splash, frames late, so only the simulator teaches it."""
    track, takeoff_s = geometry.track, mark.extra.get("takeoff_s")
    takeoff = track.step(float(takeoff_s)) if takeoff_s else None
    return TrackSample(track, Kind.DIVE, takeoff, None, mark.dive, mark.height_m)


def graded(found: Found, analyser: Analyser, rng: np.random.Generator) -> Graded:
    """The dive's evidence as it was filmed, and as other cameras might have given it."""
    video, mark, geometry, evidence = found
    pictures, copies = cut_pictures(replay(video, geometry), geometry), [evidence]
    for strength, _ in COPIES:
        appearance, scene = describe(analyser.network.model(), augment(pictures, strength, rng))
        copies.append(replace(evidence, appearance=appearance, scene=scene))
    return Graded(tuple(copies), mark, recognise(evidence.table, mark.dive, mark.height_m))
