"""What a judge watches, in physical units. NaN means that it was not seen."""

from dataclasses import dataclass, replace

import numpy as np

from divescore.anatomy import G, Phase, Point
from divescore.follow import Track
from divescore.follow.signals import spin_sign
from divescore.follow.skeleton import Skeleton
from divescore.follow.spin import STEP_S
from divescore.follow.splash import MOMENTS_S, Splash

LEAST_TRUST = 0.25  # summed over the frames used; under it the parts were not really seen
CONTACT_STEPS = 1.3  # spread of the frames, about contact, that show the entry
JUDGED_DEPTH_M = (
    1.3  # of fall after contact, when the thighs go in: the last clear sight of the line
)
LEAN_STEPS, LEAN_SLACK_DEG, LEAST_AGREEMENT = 2.0, 8.0, 0.1
TURN_RATES_DEG = np.arange(0, 17)  # a step; a diver is still turning on the way in
PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest


@dataclass(frozen=True)
class Measurements:
    entry_angle_deg: float  # of the legs as the thighs go in; positive is past vertical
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

    def with_vertical(self, vertical_deg: float) -> "Measurements":
        """Corrected for a camera that is known to show a vertical entry at this angle."""
        return replace(self, entry_angle_deg=self.entry_angle_deg - vertical_deg)

    def rise_m(self, height_m: float | None) -> float:
        """How far the centre climbed. The fall tells it too, once the board's height is known."""
        by_climb = G / 2 * max(self.up_s, 0) ** 2
        if height_m is None or height_m > 3:  # a long fall swamps a small rise
            return by_climb
        return max((by_climb + G / 2 * self.down_s**2 - height_m) / 2, 0)


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() >= LEAST_TRUST else np.nan


def _entry_angle_deg(track: Track, skeleton: Skeleton, splash: Splash, entry: float) -> float:
    """The lean of the half of the body that goes in last, as it slides through the surface."""
    steps = np.arange(len(track.times_s))
    fall_m = float(np.polyval(np.polyder(track.path[:, 1]), entry)) / track.px_per_m
    judged = entry + np.clip(JUDGED_DEPTH_M / max(fall_m, 1e-3), 2, 4.5)
    before = np.exp(-(((steps - entry + 1) / 2) ** 2)) * skeleton.trust[:, 0]
    head_first = before @ skeleton.parts[:, 0].imag > 0
    last_in = skeleton.trust * ((0, 1, 1) if head_first else (1, 0, 0))
    # The scene's axes may have drifted from the picture's, whose upright is the camera's.
    roll = np.arctan2(*splash.stills[1].to_scene[::-1, 0])
    upward = (last_in * np.exp(1j * (np.angle(skeleton.parts) - roll + np.pi / 2))).sum(1)
    lean_deg = spin_sign(track) * np.degrees(np.angle(upward))
    weights = np.abs(upward) * np.exp(-(((steps - (entry + judged) / 2) / LEAN_STEPS) ** 2) / 2)
    weights *= steps < judged + 1

    # Spray misleads single frames, so take the steady turn that most of them agree on.
    leans, rates = np.arange(-100, 101)[:, None, None], TURN_RATES_DEG[:, None]
    near = weights > 1e-3
    lines = leans + rates * (steps[near] - judged)
    votes = weights[near] / (1 + ((lean_deg[near] - lines) / LEAN_SLACK_DEG) ** 2)
    agreement = votes.sum(2)
    if agreement.max() < LEAST_AGREEMENT:
        return np.nan
    chances = (agreement / agreement.max()) ** 12
    chances /= chances.sum()
    # Water slows the turn, so the line is not trusted far beyond the last frame that bears it out.
    borne_out = np.tensordot(chances, votes, 2)
    last = steps[near][borne_out > 0.2 * borne_out.max()][-1]
    angle_deg = float((chances * (leans + rates * min(last + 1 - judged, 0))[..., 0]).sum())
    return angle_deg if abs(angle_deg) <= 90 else np.nan  # the wrong end was taken for the head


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
    return Measurements(
        entry_angle_deg=_entry_angle_deg(track, skeleton, splash, entry),
        entry_bend_deg=_mean(hip, at_contact * hip_trust),
        knees_deg=_mean(knee, at_contact * knee_trust),
        tightest_deg=_mean(hip, held * hip_trust),
        held_knees_deg=_mean(knee, held * knee_trust),
        splash_m2=float(plume.mean()) / skeleton.aspect if len(plume) > 1 else np.nan,
        distance_m=abs(splash.water[0] - tip_x) / track.px_per_m / skeleton.aspect,
        up_s=(track.apex_step - takeoff) * STEP_S if steady else np.nan,
        down_s=(entry - track.apex_step) * STEP_S if steady else np.nan,
    )
