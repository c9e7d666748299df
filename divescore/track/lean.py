"""How the body leans as it goes into the water. Positive is past vertical."""

import numpy as np

from divescore.track.body import Track
from divescore.track.signals import spin_sign
from divescore.track.skeleton import Skeleton
from divescore.track.splash import MOMENTS_S, Splash

UPSIDE_DOWN = -0.5  # the cosine of a lean that no part has at entry, unless misread
LINE_STEPS, LINE_SPREAD_STEPS = (-2, 0, 2), 0.8  # about contact, when judges see the line
LEAST_LINE_CONFIDENCE = 0.05
THROW_S, THROW_HEIGHT_M = (0.25, 0.55), 1.0  # when spray is aloft, and about how high

JUDGED_DEPTH_M = 1.3  # of fall after contact, when the thighs go in: the last sight of the line
LEAN_STEPS = 2.1  # spread of the frames that show the lean
LEAN_SLACK_DEG, LEAN_EVIDENCE = 10.0, 2.5  # one frame's error, and how much a trusted one counts
LEANS_DEG, USUAL_ANGLE_DEG = np.arange(-120, 121)[:, None], 45.0
RATES_DEG = np.arange(0, 21)  # a step; a diver is still turning on the way in
# Legs that are still opening turn faster than the trunk, but stop soon after they line up.
USUAL_SWING_DEG, MOST_SWING_DEG = 5.0, 25.0  # a step, and in all
ANGLE_DOUBTS_DEG = (7.0, 18.0)  # standard deviations: plainly seen, and not worth giving


def _upward(
    track: Track, skeleton: Skeleton, splash: Splash, entry: float
) -> tuple[np.ndarray, bool]:
    """(T, 3) each part's direction against the vertical as a unit complex number, positive the
    way that the diver spins; and whether the head goes in first."""
    before = track.near(entry - 1, np.sqrt(2))
    head_first = bool(before * skeleton.confidence[:, 0] @ skeleton.parts[:, 0].imag > 0)
    angles = np.angle(skeleton.parts * (-1, 1, 1)) - splash.roll + np.pi * (head_first - 0.5)
    return np.exp(1j * spin_sign(track) * angles), head_first


def entry_line_deg(track: Track, skeleton: Skeleton, splash: Splash, entry: float) -> np.ndarray:
    """(10,) the lean of trunk, thigh and shin at each of `LINE_STEPS`, and then of the splash,
    which the legs throw the way that they are going."""
    near = track.near(entry + np.array(LINE_STEPS)[:, None], LINE_SPREAD_STEPS)
    parts, _ = _upward(track, skeleton, splash, entry)
    leans = near @ (skeleton.confidence * parts * (parts.real > UPSIDE_DOWN))
    leans_deg = np.where(np.abs(leans) > LEAST_LINE_CONFIDENCE, np.angle(leans, deg=True), np.nan)
    thrown = (
        splash.centres[(THROW_S[0] < MOMENTS_S) & (THROW_S[1] > MOMENTS_S), 0] - splash.water[0]
    )
    thrown_m = spin_sign(track) * thrown.mean() / track.px_per_m / skeleton.aspect
    return np.r_[leans_deg.ravel(), np.degrees(np.arctan(thrown_m / THROW_HEIGHT_M))]


def judged_step(track: Track, entry: float) -> float:
    """The moment for which the entry angle is given."""
    step_m = float(np.polyval(np.polyder(track.path[:, 1]), entry)) / track.px_per_m
    return entry + float(np.clip(JUDGED_DEPTH_M / max(step_m, 1e-3), 2, 4.5))


def entry_angle(
    track: Track, skeleton: Skeleton, splash: Splash, entry: float
) -> tuple[float, float]:
    """The lean of the half of the body that goes in last, as it slides through the surface,
    in degrees; and how sure that is."""
    steps = np.arange(len(track.times_s))
    judged = judged_step(track, entry)
    parts, head_first = _upward(track, skeleton, splash, entry)
    upward = (parts * skeleton.confidence) @ ((0, 1, 1) if head_first else (1, 0, 0))
    weights = np.abs(upward) * track.near((entry + judged) / 2, LEAN_STEPS)
    weights *= np.clip(judged + 1.5 - steps, 0, 1)
    used = weights > 1e-3
    if not used.any():
        return np.nan, 0
    seen = np.average(steps, weights=weights)
    turning = np.average(np.gradient(track.spin[0]), weights=track.near(entry - 1, 1.5))
    trunk_deg = np.clip(np.degrees(spin_sign(track) * turning), *RATES_DEG[[0, -1]])

    # Spray misleads single frames, so weigh every lean and rate by how nearly they agree with it.
    lines = LEANS_DEG[..., None] + RATES_DEG[:, None] * (steps[used] - seen)
    misses = np.log1p(((np.angle(upward[used], deg=True) - lines) / LEAN_SLACK_DEG) ** 2)
    swing_deg = MOST_SWING_DEG * np.tanh((RATES_DEG - trunk_deg) * (judged - seen) / MOST_SWING_DEG)
    angles_deg = LEANS_DEG + trunk_deg * (judged - seen) + swing_deg
    oddness = (angles_deg / USUAL_ANGLE_DEG) ** 2 / 2 + abs(RATES_DEG - trunk_deg) / USUAL_SWING_DEG
    chances = np.exp(-LEAN_EVIDENCE * misses @ weights[used] - oddness)
    angle_deg = np.average(angles_deg, weights=chances)
    doubt_deg = np.sqrt(np.average((angles_deg - angle_deg) ** 2, weights=chances))
    confidence = float(np.interp(doubt_deg, ANGLE_DOUBTS_DEG, (1, 0)))
    return float(angle_deg) if confidence else np.nan, confidence
