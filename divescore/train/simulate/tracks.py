"""Tracks made straight from the simulator's truth, with the body branch's kinds of mistake.

They cost a fiftieth of a filmed dive, so the temporal heads can meet the whole table many times.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, softmax

from divescore.anatomy import Form, Phase, Point, Visibility
from divescore.network.body import FACING_BINS, TORSO_BINS
from divescore.network.poses import Poses
from divescore.network.reading import Kind
from divescore.rules import Dive
from divescore.track.body import Track
from divescore.track.follow import needless
from divescore.track.limbs import SQUEEZED
from divescore.track.spin import STEP_S
from divescore.train.simulate.body import Build
from divescore.train.simulate.camera import Truth, observe
from divescore.train.simulate.crops import random_camera
from divescore.train.simulate.flight import Performance, perform, random_dive
from divescore.train.simulate.technique import Faults

KIND_SHARES = (0.82, 0.04, 0.05, 0.09)
SQUEEZED_SHARE = 0.15
RAMP_SHARE = 0.07  # videos that go into slow motion part-way
LATE_SHARE = 0.08  # clips trimmed so closely that they begin just after the take-off


@dataclass(frozen=True)
class TrackSample:
    """A track and what it shows, as far as that is known. Moments are in steps."""

    track: Track
    kind: Kind
    takeoff: float | None = None
    entry: float | None = None
    dive: Dive | None = None
    height_m: float | None = None
    form: Form = Form()


def _wander(rng: np.random.Generator, count: int, steps: float = 1.2) -> np.ndarray:
    """(count,) unit noise in which neighbours, about `steps` apart, err alike."""
    return gaussian_filter1d(rng.normal(size=count), steps, mode="wrap") * np.sqrt(3.5 * steps)


def _peak(angles: np.ndarray, spread: np.ndarray, bins: int) -> np.ndarray:
    centres = np.arange(bins) * 2 * np.pi / bins
    return softmax(np.cos(centres - angles[:, None]) / spread[:, None] ** 2, 1)


def _phases(
    performance: Performance, times_s: np.ndarray, trouble: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    lag_s = np.where(
        times_s < performance.entry_s / 2, rng.normal(0, 0.05), rng.normal(-0.01, 0.025)
    )
    truth = np.eye(len(Phase))[performance.phase(times_s + lag_s)]
    blurred = gaussian_filter1d(truth, rng.uniform(0.3, 1.6), axis=0, mode="nearest")
    confusion = np.stack([_wander(rng, len(times_s), 2) for _ in Phase], 1) + rng.normal(0, 0.6, 5)
    # A real board is often missed, and whoever stands on it taken to be in the air.
    confusion[:, Phase.FLIGHT] += blurred[:, Phase.BOARD] * max(rng.normal(1, 2.2), 0)
    # So are legs that slide in with no splash.
    confusion[:, Phase.FLIGHT] += blurred[:, Phase.ENTRY :].sum(1) * max(rng.normal(1, 2), 0)
    return softmax(np.log(blurred + 0.012) + confusion * (0.6 + 1.6 * trouble[:, None]), 1)


def _misread(
    truth: Truth, phase: np.ndarray, trouble: np.ndarray, px_per_m: float, rng: np.random.Generator
) -> Poses:
    """`trouble` (T,) runs from 0, a clear view, to 1, nothing to be made out."""
    count = len(trouble)
    curled = np.clip(truth.flexion_deg[:, 0] / 140, 0, 1)
    trouble = np.maximum(trouble, truth.phase >= Phase.SPLASH)

    def doubt(level: np.ndarray) -> np.ndarray:
        return expit(2.2 * _wander(rng, count) + 6.5 * level - 4.6)[:, None]

    spread = 0.12 + 0.45 * trouble * (0.4 + curled)
    torso = truth.torso + spread * _wander(rng, count, 0.8) + curled * rng.normal(0, 0.2)
    flipped, lost = doubt(0.75 * trouble), doubt(trouble)
    wild = _peak(np.pi * _wander(rng, count), np.full(count, rng.uniform(0.3, 1.5)), TORSO_BINS)
    torsos = _peak(torso, spread, TORSO_BINS)
    torsos += flipped * (np.roll(torsos, TORSO_BINS // 2, 1) - torsos)

    vague = 0.35 + (0.3 + trouble) * (1 - curled) * rng.uniform(0.2, 1.2)
    facing = truth.facing + 0.5 * vague * _wander(rng, count, 0.7)
    facings = _peak(facing, vague, FACING_BINS)
    for other, share in (
        (-facing, doubt(trouble + rng.uniform(0, 0.6))),
        (np.pi - facing, flipped),
    ):
        facings += share * (_peak(other, vague, FACING_BINS) - facings)
    back_to_front = doubt(trouble + (1 - curled) * rng.uniform(0, 0.45))
    facings += back_to_front * (np.roll(facings, FACING_BINS // 2, 1) - facings)

    flexion = truth.flexion_deg * rng.uniform(0.88, 1.06, 2) + rng.normal((2, 2), 4)
    flexion += np.stack([_wander(rng, count) for _ in range(2)], 1) * (4 + 22 * trouble[:, None])
    flexion += 0.7 * lost * (rng.uniform(20, 110, 2) - flexion)
    # A pike's shins blur away, and what is left reads as a tuck. The reverse hardly happens.
    shinless = doubt(trouble + rng.uniform(-0.1, 0.5))[:, 0] * expit(10 * curled - 7)
    flexion[:, 1] += shinless * np.maximum(rng.uniform(60, 125) - flexion[:, 1], 0)

    centre = truth.points_px[:, Point.CENTRE, None]
    points = centre + (truth.points_px - centre) * np.where(flipped > 0.5, -1, 1)[..., None]
    points[:, Point.FEET] += shinless[:, None] * (centre[:, 0] - points[:, Point.FEET]) * 0.7
    spray = (truth.phase == Phase.ENTRY) * rng.uniform(0, 0.35)
    missed = np.hstack([doubt(trouble + spray + 0.15 * curled) for _ in Point])
    missed[:, Point.CENTRE] = lost[:, 0]
    stray_m = 0.015 + 0.06 * trouble[:, None] + 0.3 * np.maximum(missed, truth.under_water)
    points += px_per_m * (stray_m[..., None] * rng.normal(size=points.shape))
    points += px_per_m * rng.normal(0, 0.015, (len(Point), 2))
    under = gaussian_filter1d(truth.under_water.astype(float), 0.6, axis=0, mode="nearest")
    visibility = np.zeros((count, len(Point), len(Visibility)))
    visibility[..., Visibility.UNDER_WATER] = under
    visibility[..., Visibility.SEEN] = (1 - under) * rng.uniform(0.85, 1)
    return Poses(
        points=points,
        confidence=rng.uniform(0.8, 1) - 0.7 * missed * rng.random() - 0.1 * trouble[:, None],
        visibility=visibility,
        phase=phase,
        torso=torsos + lost * (wild - torsos),
        facing=facings + 0.8 * lost * (1 / FACING_BINS - facings),
        board_side=np.zeros((count, 2)),
        flexion_deg=flexion,
        zoom=np.zeros(count),
        pair=np.zeros(count),
    )


def draw_track(rng: np.random.Generator) -> TrackSample:
    kind = Kind(rng.choice(len(Kind), p=KIND_SHARES))
    dive, height_m = random_dive(rng)
    if kind == Kind.JUMP or (kind == Kind.NO_ENTRY and rng.random() < 0.6):
        dive, height_m = Dive(int(rng.integers(1, 3)), 0, 0, "ABC"[rng.integers(3)]), height_m
    if kind == Kind.NO_ENTRY:
        height_m = rng.uniform(0.2, rng.choice([0.6, 0.6, 2.5]))  # a hop, or a gymnast's dismount
    performance = perform(dive, height_m, Faults.random(rng), Build.random(rng), rng)
    flight_s = performance.entry_s

    step_s = STEP_S * np.exp(rng.normal(0, 0.03))
    first_s = -rng.triangular(0, 0.25, 0.7)
    if kind == Kind.DIVE and rng.random() < LATE_SHARE:
        first_s = rng.uniform(0, 0.18) * flight_s
    hidden_start = kind == Kind.TAKE_OFF_UNSEEN and rng.random() < 0.5
    unseen_s = rng.uniform(0.25, 0.6) * flight_s if kind == Kind.TAKE_OFF_UNSEEN else 0.0
    if unseen_s:
        first_s = unseen_s - hidden_start * rng.uniform(0.1, 0.3)
    times_s = np.arange(first_s, flight_s + rng.triangular(0.03, 0.2, 0.6), step_s)
    if rng.random() < RAMP_SHARE:
        slow = times_s > rng.uniform(0.3, 0.9) * flight_s
        times_s = np.r_[
            times_s[~slow],
            np.arange(times_s[slow][0], times_s[-1], step_s / np.exp(rng.uniform(0.4, 1.6)))[:90],
        ]
    count = len(times_s)
    fresh = np.arange(count) % rng.choice([2, 3, 6, 999], p=(0.12, 0.1, 0.08, 0.7)) != 1
    shown_s = times_s - step_s * ~fresh

    trouble = np.clip(rng.beta(1.6, 3) + rng.uniform(0.05, 0.22) * _wander(rng, count, 4), 0, 1)
    phase = _phases(performance, shown_s, trouble, rng)
    gone = hidden_start & (times_s < unseen_s)
    if kind != Kind.NO_ENTRY and rng.random() < 0.12:  # the water is below the picture
        gone |= times_s > flight_s + rng.uniform(-0.05, 0.15)
    if rng.random() < 0.3:  # the arc runs on, and its crops sink past the splash
        gone |= times_s > flight_s + rng.uniform(0.08, 0.25)
    trouble[gone], phase[gone] = (
        1,
        softmax(rng.normal(rng.normal((3, 0, 1, 0, 0)), 1, (gone.sum(), 5)), 1),
    )
    if kind == Kind.NO_ENTRY:
        landed = times_s > flight_s
        phase[landed] = softmax(rng.normal(rng.normal((1, 3, 2, -1, -1)), 1, (landed.sum(), 5)), 1)

    camera = random_camera(rng, np.array([0.5, height_m / 2 + 1, 0]))
    aspect = SQUEEZED if rng.random() < SQUEEZED_SHARE else 1.0
    camera = replace(camera, distance_m=camera.distance_m + height_m, aspect=aspect)
    truth = observe(performance, camera, shown_s)
    poses = _misread(truth, phase, trouble, camera.px_per_m, rng)
    left = expit(np.sign(camera.axes[0, 0]) * rng.normal(1.5, 1.5) + _wander(rng, count))
    poses = replace(poses, board_side=np.stack([left, 1 - left], 1))[np.arange(count) - ~fresh]
    skipped = np.isin(np.arange(count), 2 * np.flatnonzero(needless(poses[::2])) + 1)
    poses, fresh = poses[np.arange(count) - skipped], fresh & ~skipped

    flying_s = np.linspace(0, flight_s, 9)
    centres = observe(performance, camera, flying_s).points_px[:, Point.CENTRE]
    # The scene drifts, badly where a moving camera has only a bare wall to go by.
    drift_m_s = rng.normal(0, (0.2, 0.2)) * rng.choice([1, 4.5], p=(0.82, 0.18))
    centres += flying_s[:, None] * drift_m_s * camera.px_per_m
    steps = np.interp(flying_s, times_s, np.arange(count), left=np.nan)
    steps = np.where(np.isnan(steps), (flying_s - first_s) / step_s, steps)
    return TrackSample(
        Track(
            times_s, fresh, poses, np.polyfit(steps, centres, 2), camera.px_per_m, 16 / 9 * aspect
        ),
        kind,
        max((unseen_s - first_s) / step_s, 0),
        steps[-1],
        dive if kind == Kind.DIVE else None,
        height_m if kind == Kind.DIVE else None,
        performance.form if kind == Kind.DIVE else Form(),
    )
