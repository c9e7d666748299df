"""Marked footage as the scoring pipeline analyses it, with what the heads learn from each dive."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from divescore.analyse.analyser import Analyser
from divescore.analyse.analysis import Evidence, Geometry
from divescore.analyse.appearance import cut_pictures, describe
from divescore.analyse.replay import replay
from divescore.files import replacing
from divescore.network.reading import Kind
from divescore.scoring.recognise import recognise
from divescore.sheet import Mark, pair_marks
from divescore.track.crops import nearest_frames
from divescore.train.augment import COPIES, augment
from divescore.train.award import Graded
from divescore.train.loop import Report
from divescore.train.simulate.damage import dimmed
from divescore.train.simulate.tracks import TrackSample
from divescore.venue.identity import video_id
from divescore.video.writer import write_video


class Found(NamedTuple):
    video: Path
    mark: Mark
    geometry: Geometry
    evidence: Evidence
    signs: np.ndarray


def find_marked(
    marks: Mapping[Path, Sequence[Mark]], analyser: Analyser, report: Report
) -> Iterator[Found]:
    """Each marked dive that is found, in the videos' order."""
    with closing(analyser.analyse(marks, verified=True)) as videos:
        for done, video in enumerate(videos, 1):
            its_marks, arcs = marks[video.path], sorted(video, key=lambda arc: arc.confidence)
            if all(mark.entry_s is None for mark in its_marks):
                arcs = arcs[-1:]
            paired = pair_marks(its_marks, [arc.entry_s or arc.takeoff_s for arc in arcs])
            for mark, arc in zip(paired, arcs, strict=True):
                if (
                    mark
                    and not mark.failed
                    and arc.geometry
                    and arc.evidence
                    and arc.signs is not None
                ):
                    yield Found(video.path, mark, arc.geometry, arc.evidence, arc.signs)
            report("footage", done, len(marks), {})


def track_sample(found: Found) -> TrackSample:
    """People mark the entry by the splash, frames late, so only the simulator teaches it."""
    track, mark = found.geometry.track, found.mark
    takeoff_s = mark.extra.get("takeoff_s")
    takeoff = track.step(float(takeoff_s)) if takeoff_s else None
    return TrackSample(track, Kind.DIVE, takeoff, None, mark.dive, mark.height_m)


def rough_copy(found: Found, folder: Path, rng: np.random.Generator) -> tuple[Path, tuple[Mark]]:
    """The dive as a dim hall and a chat app would leave it, written unless an earlier run has."""
    geometry, mark = found.geometry, found.mark
    path = folder / f"{video_id(found.video)}-{geometry.frame_times_s[0]:.0f}.mp4"
    if not path.exists():
        frames, rate = replay(found.video, geometry), int(rng.choice([30, 30, 15]))
        times_s = np.arange(frames[0].time_s, frames[-1].time_s, geometry.slowdown / rate)
        zoom = min(rng.uniform(20, 40) / geometry.track.px_per_m, 1)
        size = (2 * np.ceil(zoom * geometry.frame_size / 2)).astype(int).tolist()
        pictures = [
            cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA)
            for frame in nearest_frames(frames, times_s)
        ]
        folder.mkdir(exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as stream:
            write_video(stream, dimmed(pictures, 0.6, rng), rate, int(rng.integers(24, 34)))
    return path, (replace(mark, entry_s=None, extra={**mark.extra, "takeoff_s": ""}),)


def graded(found: Found, analyser: Analyser, rng: np.random.Generator) -> Graded:
    """The dive's evidence as it was filmed, and as other cameras might have given it."""
    video, mark, geometry, evidence, _ = found
    pictures, copies = cut_pictures(replay(video, geometry), geometry), [evidence]
    for strength, _ in COPIES:
        appearance, scene = describe(analyser.network.model(), augment(pictures, strength, rng))
        copies.append(replace(evidence, appearance=appearance, scene=scene))
    seen = recognise(evidence.table, mark.dive, mark.height_m)
    return Graded(tuple(copies), mark, seen.likeliest_dive, seen.likeliest_height_m)
