"""What a judge watches, in physical units. NaN means that it was not seen."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import Phase, Point, fall_m
from divescore.follow import Track
from divescore.follow.lean import entry_angle
from divescore.follow.skeleton import Skeleton
from divescore.follow.spin import STEP_S
from divescore.follow.splash import MOMENTS_S, Splash
from divescore.network.reading import Reading
from divescore.verify import Verdict

LEAST_TRUST = 0.25  # summed over the frames used; under it the parts were not really seen
AMPLE_CONTACT_TRUST, AMPLE_SHAPE_TRUST = 0.75, 2.0
CONTACT_STEPS = 1.3  # spread of the frames, about contact, that show the entry
LINING_UP_STEPS = 1.8  # likewise, just before it, when the legs should be straight
HELD_WITHIN_DEG = (8.0, 16.0)  # of the tightest: a frame counts in full, and not at all
PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest


@dataclass(frozen=True)
class Measurements:
    entry_angle_deg: float  # of the legs as the thighs go in; positive is past vertical
    entry_bend_deg: float  # at the hips, at contact
    knees_deg: float  # on the way into the water
    tightest_deg: float  # hip flexion while the position is held
    splash_m2: float
    distance_m: float  # from the feet at take-off out to the entry
    up_s: float  # from take-off to the top of the flight
    down_s: float  # from there to the water
    # From 0, where the measurement is about to become NaN, to 1, where it was plainly seen.
    angle_sureness: float = 1.0
    contact_sureness: float = 1.0
    shape_sureness: float = 1.0
    rise_sureness: float = 1.0

    @property
    def flight_s(self) -> float:
        return self.up_s + self.down_s

    def rise_m(self, height_m: float | None) -> float:
        """How far the centre climbed. The fall tells it too, once the board's height is known."""
        by_climb = fall_m(self.up_s)
        if height_m is None or height_m > 3:  # a long fall swamps a small rise
            return by_climb
        return float(np.maximum((by_climb + fall_m(self.down_s) - height_m) / 2, 0))


def _sureness(weights: np.ndarray, ample: float) -> float:
    return float(np.interp(weights.sum(), (LEAST_TRUST, ample), (0, 1)))


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() >= LEAST_TRUST else np.nan


def _shape(hip_deg: np.ndarray, trust: np.ndarray) -> tuple[float, float]:
    """From a flight's frames, the hips' flexion in the position; and how sure that is."""
    hip_deg, trust = hip_deg[trust > 0.1], trust[trust > 0.1]
    if len(hip_deg) <= 5:
        return np.nan, 0
    held = trust * (hip_deg >= np.percentile(hip_deg, 70))
    # A plain dive only touches its tuck or pike, so most of even these frames are on the way.
    near = np.interp(np.sort(hip_deg)[-2] - hip_deg, HELD_WITHIN_DEG, (1, 0))
    return float(np.average(hip_deg, weights=held * near)), _sureness(held, AMPLE_SHAPE_TRUST)


def measure(
    track: Track, skeleton: Skeleton, splash: Splash, reading: Reading, verdict: Verdict
) -> Measurements:
    poses, takeoff, entry = track.poses, reading.takeoff, reading.entry
    steps = np.arange(len(track.times_s))
    hip = poses.flexion_deg[:, 0]
    # The flexion head misses a soft knee. A sign is kept so that errors cancel over the frames.
    knee = np.angle(skeleton.parts[:, 2] / skeleton.parts[:, 1], deg=True)
    hip_trust, knee_trust = skeleton.trust[:, :2].min(1), skeleton.trust[:, 1:].min(1)
    at_contact = track.near(entry, CONTACT_STEPS)
    lining_up = track.near(entry - 1, LINING_UP_STEPS)
    tightest_deg, shape_sureness = _shape(hip, hip_trust * (steps > takeoff) * (steps < entry))

    leaving = track.near(takeoff - 1, 1.5) * poses.phase[:, Phase.BOARD]
    support = np.where(np.cos(track.spin[0]) > 0, Point.FEET, Point.HANDS)
    tip_x = _mean(poses.points[steps, support, 0], leaving * poses.sureness[steps, support])
    plume = splash.area_m2[(PLUME_S[0] < MOMENTS_S) & (PLUME_S[1] > MOMENTS_S)]
    plume = plume[np.isfinite(plume)]
    out_m = abs(splash.water[0] - tip_x) / track.px_per_m / skeleton.aspect
    up_s = (track.apex_step - takeoff) * STEP_S
    angle_deg, angle_sureness = entry_angle(track, skeleton, splash, entry)
    return Measurements(
        entry_angle_deg=angle_deg,
        entry_bend_deg=_mean(hip, at_contact * hip_trust),
        knees_deg=abs(_mean(knee, lining_up * knee_trust)),
        tightest_deg=tightest_deg,
        splash_m2=float(plume.mean()) / skeleton.aspect if len(plume) > 1 else np.nan,
        distance_m=np.nan if verdict.joined_late else out_m,
        up_s=up_s if verdict.steady and not verdict.joined_late else np.nan,
        down_s=(entry - track.apex_step) * STEP_S if verdict.steady else np.nan,
        angle_sureness=angle_sureness,
        contact_sureness=_sureness(at_contact * hip_trust, AMPLE_CONTACT_TRUST),
        shape_sureness=shape_sureness,
    )
