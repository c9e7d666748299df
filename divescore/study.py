"""One proposed dive's way through the network: follow, verify, measure and describe."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from divescore.cut import CROP_PX, cut_picture, nearest_stills
from divescore.find import Sighting
from divescore.follow import Track, follow
from divescore.follow.signals import signals
from divescore.follow.skeleton import fit_skeleton
from divescore.follow.splash import Splash, follow_splash
from divescore.measure import Measurements, measure
from divescore.network.model import Network, Reading
from divescore.verify import ENDS_IN_AIR, PAIR, Refusal, verify

ENTRY_WINDOW_M = 2.6  # a little tighter than the body's crops: the splash's texture matters
SCENE_WINDOW_M = 3.0
SPLASH_STAGES = (0, 2, 5, 7, 9)  # where the splash's moments split into contact, sheet and plume
SAME_DIVE_S, SAME_PLACE_M = 0.6, 0.8  # entries this near in both are one diver
LATE_ENTRY_STEPS = 11  # by when even a body from 1 m is wholly under
IN_STEP_S = 0.2  # two divers who leave and land within this are diving together


@dataclass(frozen=True)
class Evidence:
    """All that the award and the dive number rest on. It holds no pixels."""

    table: np.ndarray  # the chance of each entry of `TABLE`
    measurements: Measurements
    appearance: np.ndarray  # (5, 448) of the entry and the splash, stage by stage
    scene: np.ndarray  # (448,) of the surroundings of the flight


@dataclass(frozen=True)
class Study:
    """A dive that was found, with its evidence or the reason that it cannot be judged."""

    takeoff_s: float
    entry_s: float | None  # None when the entry is not shown
    place: np.ndarray  # (2,) of the entry in the picture, in metres from its corner
    finding: Evidence | Refusal
    sureness: float


def cut_pictures(sighting: Sighting, track: Track, reading: Reading, splash: Splash) -> np.ndarray:
    """(13, H, W, 3): the splash's moments, then two of the flight, as if travelling rightwards."""
    steps = reading.takeoff + np.array([0.3, 0.6]) * (reading.entry - reading.takeoff)
    flight = nearest_stills(sighting, np.array([track.time_s(step) for step in steps]))
    windows = [
        *((*view, ENTRY_WINDOW_M) for view in zip(splash.stills, splash.centres, strict=True)),
        *((*view, SCENE_WINDOW_M) for view in zip(flight, track.centre(steps), strict=True)),
    ]
    pictures = np.stack(
        [
            cut_picture(
                still, centre, track.px_per_m * metres / CROP_PX, border=cv2.BORDER_REPLICATE
            )
            for still, centre, metres in windows
        ]
    )
    return pictures if splash.water[0] >= track.centre(reading.takeoff)[0] else pictures[:, :, ::-1]


def describe(network: Network, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The appearance and the scene of `cut_pictures`."""
    features = network.describe(pictures)
    stages = np.split(features[:-2], SPLASH_STAGES[1:])
    return np.stack([stage.mean(0) for stage in stages]), features[-2:].mean(0)


def read(track: Track, network: Network) -> Reading:
    """The temporal heads' reading. They expect a ballistic fall, and so time the entry too early
    when the video slows down: then the first sight of it stands."""
    reading = network.read(signals(track))
    seen = np.flatnonzero((track.wet > 0.5) & (np.arange(len(track.wet)) > reading.entry - 2))
    late = len(seen) and seen[0] > reading.entry + LATE_ENTRY_STEPS
    return replace(reading, entry=seen[0] - 1.0) if late else reading


def study(sighting: Sighting, network: Network) -> Study | None:
    """None if the proposal turns out not to be a dive."""
    followed = follow(sighting, network.look)
    return followed and study_track(*followed, network)


def study_track(sighting: Sighting, track: Track, network: Network) -> Study | None:
    reading = read(track, network)
    verdict = verify(sighting, track, reading)
    if verdict is None:
        return None
    splash = follow_splash(sighting, track, reading.entry)
    finding: Evidence | Refusal | None = verdict.refusal
    if finding is None:
        skeleton = fit_skeleton(track)
        measured = measure(track, skeleton, splash, reading.takeoff, reading.entry, verdict.steady)
        pictures = cut_pictures(sighting, track, reading, splash)
        finding = Evidence(reading.table, measured, *describe(network, pictures))
    place = cv2.invertAffineTransform(splash.stills[1].to_scene) @ (*splash.water, 1)
    entry_s = None if finding is ENDS_IN_AIR else track.time_s(reading.entry)
    takeoff_s = track.time_s(reading.takeoff)
    return Study(takeoff_s, entry_s, place / track.px_per_m, finding, verdict.sureness)


def settle(burst: Sequence[Study | None]) -> list[Study]:
    """Studies of about the same moment, with each dive once and a synchronised pair as one."""
    kept: list[Study] = []
    for found in sorted(filter(None, burst), key=lambda each: -each.sureness):
        for index, other in enumerate(kept):
            apart_s = abs((found.entry_s or math.inf) - (other.entry_s or math.inf))
            if apart_s < SAME_DIVE_S and math.dist(found.place, other.place) < SAME_PLACE_M:
                break
            if max(abs(found.takeoff_s - other.takeoff_s), np.nan_to_num(apart_s)) < IN_STEP_S:
                kept[index] = replace(other, finding=PAIR) if other.entry_s else other
                break
        else:
            kept.append(found)
    return sorted(kept, key=lambda each: each.entry_s or math.inf)


def dives_of(bursts: Iterable[Sequence[Study | None]]) -> Iterator[Study]:
    """A video's dives in order. A flight cut off in the air could be any leap, so it is reported
    only when no dive follows it."""
    unfinished = None
    for found in (found for burst in bursts for found in settle(burst)):
        unfinished = found if found.entry_s is None else None
        if not unfinished:
            yield found
    if unfinished:
        yield unfinished
