"""From a track to its measurements."""

import numpy as np

from divescore.analyse.measurements import Measurements
from divescore.analyse.verify import Verdict
from divescore.anatomy import Phase, Point
from divescore.network.reading import Reading
from divescore.track.body import Track
from divescore.track.lean import entry_angle
from divescore.track.skeleton import Skeleton
from divescore.track.spin import STEP_S
from divescore.track.splash import MOMENTS_S, Splash

LEAST_CONFIDENCE = 0.25  # summed over the frames used; under it the parts were not really seen
AMPLE_CONTACT_CONFIDENCE, AMPLE_SHAPE_CONFIDENCE = 0.75, 2.0
CONTACT_STEPS = 1.3  # spread of the frames, about contact, that show the entry
LINING_UP_STEPS = 1.8  # likewise, just before it, when the legs should be straight
HELD_WITHIN_DEG = (8.0, 16.0)  # of the tightest: a frame counts in full, and not at all
PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest


def _confidence(weights: np.ndarray, ample: float) -> float:
    return float(np.interp(weights.sum(), (LEAST_CONFIDENCE, ample), (0, 1)))


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() >= LEAST_CONFIDENCE else np.nan


def _shape(hip_deg: np.ndarray, confidence: np.ndarray) -> tuple[float, float]:
    """From a flight's frames, the hips' flexion in the position; and how sure that is."""
    hip_deg, confidence = hip_deg[confidence > 0.1], confidence[confidence > 0.1]
    if len(hip_deg) <= 5:
        return np.nan, 0
    held = confidence * (hip_deg >= np.percentile(hip_deg, 70))
    # A plain dive only touches its tuck or pike, so most of even these frames are on the way.
    near = np.interp(np.sort(hip_deg)[-2] - hip_deg, HELD_WITHIN_DEG, (1, 0))
    return float(np.average(hip_deg, weights=held * near)), _confidence(
        held, AMPLE_SHAPE_CONFIDENCE
    )


def measure(
    track: Track, skeleton: Skeleton, splash: Splash, reading: Reading, verdict: Verdict
) -> Measurements:
    poses, takeoff, entry = track.poses, reading.takeoff, reading.entry
    steps = np.arange(len(track.times_s))
    hip = poses.flexion_deg[:, 0]
    # The flexion head misses a soft knee. A sign is kept so that errors cancel over the frames.
    knee = np.angle(skeleton.parts[:, 2] / skeleton.parts[:, 1], deg=True)
    hip_confidence, knee_confidence = (
        skeleton.confidence[:, :2].min(1),
        skeleton.confidence[:, 1:].min(1),
    )
    at_contact = track.near(entry, CONTACT_STEPS)
    lining_up = track.near(entry - 1, LINING_UP_STEPS)
    tightest_deg, shape_confidence = _shape(
        hip, hip_confidence * (steps > takeoff) * (steps < entry)
    )

    leaving = track.near(takeoff - 1, 1.5) * poses.phase[:, Phase.BOARD]
    support = np.where(np.cos(track.spin[0]) > 0, Point.FEET, Point.HANDS)
    tip_x = _mean(poses.points[steps, support, 0], leaving * poses.confidence[steps, support])
    plume = splash.area_m2[(PLUME_S[0] < MOMENTS_S) & (PLUME_S[1] > MOMENTS_S)]
    plume = plume[np.isfinite(plume)]
    out_m = abs(splash.water[0] - tip_x) / track.px_per_m / skeleton.aspect
    up_s = (track.apex_step - takeoff) * STEP_S
    angle_deg, angle_confidence = entry_angle(track, skeleton, splash, entry)
    return Measurements(
        entry_angle_deg=angle_deg,
        entry_bend_deg=_mean(hip, at_contact * hip_confidence),
        knees_deg=abs(_mean(knee, lining_up * knee_confidence)),
        tightest_deg=tightest_deg,
        splash_m2=float(plume.mean()) / skeleton.aspect if len(plume) > 1 else np.nan,
        distance_m=np.nan if verdict.joined_late else out_m,
        up_s=up_s if verdict.steady and not verdict.joined_late else np.nan,
        down_s=(entry - track.apex_step) * STEP_S if verdict.steady else np.nan,
        angle_confidence=angle_confidence,
        contact_confidence=_confidence(at_contact * hip_confidence, AMPLE_CONTACT_CONFIDENCE),
        shape_confidence=shape_confidence,
    )
