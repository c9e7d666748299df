"""One proposed dive's way through the network: follow, verify, measure and describe."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from divescore.anatomy import Point
from divescore.cut import CROP_PX, cut_picture, nearest_stills
from divescore.find import Sighting
from divescore.follow import Track, follow
from divescore.follow.lean import entry_line_deg
from divescore.follow.signals import signals
from divescore.follow.skeleton import fit_skeleton
from divescore.follow.splash import Splash, follow_splash
from divescore.illustrate import Illustration, illustrate
from divescore.measure import Measurements, measure
from divescore.network import Senses
from divescore.network.reading import Reading
from divescore.notes import Note
from divescore.verify import verify

ENTRY_WINDOW_M = 2.6  # a little tighter than the body's crops: the splash's texture matters
SCENE_WINDOW_M = 3.0
SPLASH_STAGES = (0, 2, 5, 7, 9)  # where the splash's moments split into contact, sheet and plume
LATE_ENTRY_STEPS = 11  # by when even a body from 1 m is wholly under
# An entry shows once this much is under, which takes fewer steps than this.
SEEN_UNDER_M, SLOW_STEPS = 0.3, 4


@dataclass(frozen=True)
class Evidence:
    """All that the award and the dive number rest on. It holds no pixels."""

    table: np.ndarray  # the chance of each entry of `TABLE`
    measurements: Measurements
    line_deg: np.ndarray  # (10,) leans of the body and the splash, about contact
    appearance: np.ndarray  # (5, 448) of the entry and the splash, stage by stage
    scene: np.ndarray  # (448,) of the surroundings of the flight


@dataclass(frozen=True)
class Study:
    """A dive that was found, with its evidence or the reason that it cannot be judged."""

    takeoff_s: float
    entry_s: float | None  # None when the entry is not shown
    place_px: np.ndarray  # (2,) of the entry in the picture
    px_per_m: float
    finding: Evidence | Note
    sureness: float
    illustration: Illustration | None = None


def cut_pictures(sighting: Sighting, track: Track, reading: Reading, splash: Splash) -> np.ndarray:
    """(13, H, W, 3): the splash's moments, then two of the flight, as if travelling rightwards."""
    steps = reading.takeoff + np.array([0.3, 0.6]) * (reading.entry - reading.takeoff)
    flight = nearest_stills(sighting, np.array([track.time_s(step) for step in steps]))
    entering = nearest_stills(sighting, splash.times_s)
    windows = [
        *((*view, ENTRY_WINDOW_M) for view in zip(entering, splash.centres, strict=True)),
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


def describe(senses: Senses, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The appearance and the scene of `cut_pictures`."""
    features = senses.describe(pictures)
    stages = np.split(features[:-2], SPLASH_STAGES[1:])
    return np.stack([stage.mean(0) for stage in stages]), features[-2:].mean(0)


def read(track: Track, senses: Senses) -> Reading:
    """The temporal heads' reading. They expect a ballistic fall, and so mistime the entry when the
    video slows down: then it is timed from the depth at which it was first seen."""
    reading = senses.read(signals(track))
    steps = np.arange(len(track.wet))
    seen = np.flatnonzero((track.wet > 0.5) & (steps > reading.entry - 2))
    if not len(seen):
        return reading
    down_m = track.poses.points[: seen[0] + 1, Point.CENTRE, 1] / track.px_per_m
    deepest_m = down_m[-2:].max()  # spray may hide the centre in that last frame
    contact = np.r_[0, np.flatnonzero(down_m[:-1] < deepest_m - SEEN_UNDER_M)][-1] + 0.5
    slow = SLOW_STEPS < seen[0] - contact < seen[0] / 2
    late = seen[0] > reading.entry + LATE_ENTRY_STEPS
    return (
        replace(reading, entry=contact) if late or (slow and contact < reading.entry) else reading
    )


def study(sighting: Sighting, senses: Senses, illustrated: bool = False) -> Study | None:
    """None if the proposal turns out not to be a dive."""
    followed = follow(sighting, senses.look)
    if followed is None:
        return None
    sighting, track = followed
    reading = read(track, senses)
    verdict = verify(sighting, track, reading, senses.look)
    if verdict is None:
        return None
    splash, skeleton = follow_splash(sighting, track, reading.entry), fit_skeleton(track)
    finding = verdict.refusal or Evidence(
        reading.table,
        measure(track, skeleton, splash, reading, verdict),
        entry_line_deg(track, skeleton, splash, reading.entry),
        *describe(senses, cut_pictures(sighting, track, reading, splash)),
    )
    contact = nearest_stills(sighting, splash.times_s)[1]
    return Study(
        track.time_s(reading.takeoff),
        None if finding is Note.ENDS_IN_AIR else track.time_s(reading.entry),
        contact.place_of(splash.water),
        track.px_per_m,
        finding,
        verdict.sureness,
        illustrate(sighting, track, reading, splash.water, skeleton.aspect)
        if illustrated
        else None,
    )
