"""What a judge watches, in physical units. NaN means that it was not seen."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import G, Phase, Point
from divescore.follow import Track
from divescore.follow.signals import spin_sign
from divescore.follow.skeleton import Skeleton
from divescore.follow.spin import STEP_S
from divescore.follow.splash import MOMENTS_S, Splash

LEAST_TRUST = 0.25  # summed over the frames used; under it the parts were not really seen
CONTACT_STEPS = 1.3  # spread of the frames, about contact, that show the entry
PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest


@dataclass(frozen=True)
class Measurements:
    entry_angle_deg: float  # of the line from shoulders to feet; positive is past vertical
    entry_bend_deg: float  # at the hips, at contact
    knees_deg: float  # at contact
    tightest_deg: float  # hip flexion while the position is held
    held_knees_deg: float  # knee flexion at that time
    splash_m2: float
    distance_m: float  # from the feet at take-off out to the entry
    up_s: float  # from take-off to the top of the flight
    down_s: float  # from there to the water

    @property
    def flight_s(self) -> float:
        return self.up_s + self.down_s

    def rise_m(self, height_m: float | None) -> float:
        """How far the centre climbed. The fall tells it too, once the board's height is known."""
        by_climb = G / 2 * max(self.up_s, 0) ** 2
        if height_m is None or height_m > 3:  # a long fall swamps a small rise
            return by_climb
        return max((by_climb + G / 2 * self.down_s**2 - height_m + 0.1) / 2, 0)


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() >= LEAST_TRUST else np.nan


def _entry_angle_deg(track: Track, skeleton: Skeleton, entry: float, roll: float) -> float:
    """The lean of the body's line at contact, carried there from nearby frames at its own rate."""
    trunk, thigh, shin = skeleton.parts.T
    line = (trunk - thigh - shin) * np.exp(-1j * roll)
    lean = spin_sign(track) * np.angle(-(line**2)) / 2
    since = np.arange(len(lean)) - entry
    weights = skeleton.trust.min(1) * np.exp(-(((since + 0.5) / CONTACT_STEPS) ** 2) / 2)
    if weights.sum() < LEAST_TRUST:
        return np.nan
    middle = np.angle(weights @ np.exp(2j * lean)) / 2
    lean = middle + np.angle(np.exp(2j * (lean - middle))) / 2
    # A stretched diver still turns about 5° a step; the frames may show otherwise.
    design = np.r_[np.c_[since, np.ones(len(lean))] * np.sqrt(weights)[:, None], [[0.7, 0]]]
    wanted = np.r_[lean * np.sqrt(weights), 0.7 * np.radians(5)]
    return float(np.degrees(np.linalg.lstsq(design, wanted)[0][1]))


def measure(
    track: Track, skeleton: Skeleton, splash: Splash, takeoff: float, entry: float, steady: bool
) -> Measurements:
    """`takeoff` and `entry` are in steps. Times are given only if the clock is `steady`."""
    poses = track.poses
    steps = np.arange(len(track.times_s))
    hip, knee = poses.flexion_deg.T
    hip_trust, knee_trust = skeleton.trust[:, :2].min(1), skeleton.trust[:, 1:].min(1)
    at_contact = np.exp(-(((steps - entry) / CONTACT_STEPS) ** 2) / 2)

    flying = (steps > takeoff) & (steps < entry) & (hip_trust > 0.1)
    held = flying & (hip >= np.percentile(hip[flying], 70)) if flying.sum() > 5 else 0 * flying

    leaving = np.exp(-(((steps - takeoff + 1) / 1.5) ** 2) / 2) * poses.phase[:, Phase.BOARD]
    support = np.where(np.cos(track.spin[0]) > 0, Point.FEET, Point.HANDS)
    tip_x = _mean(poses.points[steps, support, 0], leaving * poses.sureness[steps, support])
    plume = splash.area_m2[(PLUME_S[0] < MOMENTS_S) & (PLUME_S[1] > MOMENTS_S)]
    plume = plume[np.isfinite(plume)]
    # The scene's axes may have drifted from the picture's, whose upright is the camera's.
    to_scene = splash.stills[1].to_scene
    return Measurements(
        entry_angle_deg=_entry_angle_deg(track, skeleton, entry, np.arctan2(*to_scene[::-1, 0])),
        entry_bend_deg=_mean(hip, at_contact * hip_trust),
        knees_deg=_mean(knee, at_contact * knee_trust),
        tightest_deg=_mean(hip, held * hip_trust),
        held_knees_deg=_mean(knee, held * knee_trust),
        splash_m2=float(plume.mean()) / skeleton.aspect if len(plume) > 1 else np.nan,
        distance_m=abs(splash.water[0] - tip_x) / track.px_per_m / skeleton.aspect,
        up_s=(track.apex_step - takeoff) * STEP_S if steady else np.nan,
        down_s=(entry - track.apex_step) * STEP_S if steady else np.nan,
    )
