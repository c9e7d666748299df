"""A dive's physics: a ballistic centre of mass and a constant angular momentum.

The pool's axes are x out from the board's tip, y up from the water and z to the side, in metres.
"""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import Form, G, Phase, Point
from divescore.rules import HEIGHTS_M, Dive, listed_dives
from divescore.train.simulate.body import KEYPOINT_WEIGHTS, KNOTS, MASS, Build, place_knots
from divescore.train.simulate.technique import Faults, choreograph, ease

STEP_S = 1 / 120
LEAD_S = 1.6  # on the board before take-off
TAIL_S = 0.6  # after contact, by when the body is well under
HIGHEST_SPRINGBOARD_M = 3.0
PRESS_S = 0.42  # from landing on a springboard to leaving it
OWN_INERTIA_M2 = 0.012  # what the parts' own bulk adds to the knots' lumped masses
WATER_BRAKE_S = 0.45  # time in which water takes about two thirds of the speed


@dataclass(frozen=True)
class Performance:
    """One dive, every `STEP_S`, with times from take-off."""

    dive: Dive
    height_m: float
    faults: Faults
    build: Build
    times_s: np.ndarray  # (T,)
    knots: np.ndarray  # (T, knots, 3)
    poses: np.ndarray  # (T, 15)
    spin: np.ndarray  # (T,) radians; positive carries the head away from the board
    board_dip_m: np.ndarray  # (T,)
    entry_s: float
    splash: float  # 0 is a rip, 1 a smack

    def index(self, time_s: float | np.ndarray) -> np.ndarray:
        steps = np.round((time_s - self.times_s[0]) / STEP_S).astype(int)
        return np.clip(steps, 0, len(self.times_s) - 1)

    def keypoints(self, time_s: np.ndarray) -> np.ndarray:
        """(N, 8, 3): every `Point` at each time."""
        body = KEYPOINT_WEIGHTS @ self.knots[self.index(time_s)]
        return np.concatenate([body, np.broadcast_to(self.water, (len(body), 1, 3))], 1)

    def phase(self, time_s: np.ndarray) -> np.ndarray:
        above = self.knots[self.index(time_s), :, 1].max(1) > 0.1
        return np.select(
            [time_s < 0, time_s < self.entry_s, above],
            [Phase.BOARD, Phase.FLIGHT, Phase.ENTRY],
            Phase.SPLASH,
        )

    @property
    def entry_angle_deg(self) -> float:
        """How far past vertical the body leans as its hips go in.

        That is the lean of the half still above the water. Legs that trail a bent or arched body
        go on to close the bend, so a head-first dive is taken along its line from the shoulders.
        """
        _, _, shoulders, hips, _, feet, _ = np.moveaxis(KEYPOINT_WEIGHTS @ self.knots, 1, 0)
        top = feet if self.dive.head_first else shoulders
        index = np.where(self.times_s > 0, (top + 11 * hips)[:, 1], np.inf).clip(min=0).argmin()
        lean = np.arctan2(*(top - hips)[index, :2])
        lean += self.dive.head_first * _bend(self.knots[self.index(self.entry_s)])
        return float(np.degrees(lean) * (1 if self.dive.direction <= 2 else -1))

    @property
    def form(self) -> Form:
        takeoff, contact = self.index(np.array([0, self.entry_s]))
        hips_deg, knees_deg = self.poses[takeoff : contact + 1, :2].T
        points = self.keypoints(np.array([0, STEP_S, 2 * STEP_S]))[..., :2]
        standing = (
            points[0, Point.CENTRE] - points[0, Point.HANDS if self.dive.armstand else Point.FEET]
        )
        closed = np.flatnonzero(hips_deg > 90)
        return Form(
            takeoff_lean_deg=np.degrees(np.arctan2(*standing)),
            launch_deg=np.degrees(np.arctan2(*np.diff(points[1:, Point.CENTRE], axis=0)[0])),
            tightest_deg=hips_deg.max() if self.dive.position in "BC" else np.nan,
            knees_deg=knees_deg[-1] if self.dive.position == "C" else np.median(knees_deg),
            come_out_s=(len(hips_deg) - 1 - closed[-1]) * STEP_S if len(closed) else np.nan,
            hips_at_entry_deg=hips_deg[-1],
            entry_angle_deg=self.entry_angle_deg,
        )

    @property
    def water(self) -> np.ndarray:
        """(3,) where the body goes in."""
        knots = self.knots[self.index(self.entry_s + 0.08)]
        return knots[np.abs(knots[:, 1]).argmin()] * (1, 0, 0)


def random_dive(rng: np.random.Generator) -> tuple[Dive, float]:
    """A listed dive and its height, with plain dives from springboards the commonest."""
    height_m = float(rng.choice(HEIGHTS_M, p=(0.33, 0.27, 0.08, 0.07, 0.25)))
    dives = listed_dives(height_m)
    odds = np.array([(0.15 if d.flying else 1) * (0.6 if d.half_twists else 1) for d in dives])
    odds *= [1 if d.head_first else 0.5 for d in dives]
    return dives[rng.choice(len(dives), p=odds / odds.sum())], height_m


def _turn(knots: np.ndarray, angle: np.ndarray, axes: tuple[int, int]) -> np.ndarray:
    """Rotates (T, K, 3) knots by (T,) radians, carrying the second axis towards the first."""
    cos, sin = np.cos(angle)[:, None], np.sin(angle)[:, None]
    first, second = knots[..., axes[0]], knots[..., axes[1]]
    turned = knots.copy()
    turned[..., axes[0]] = cos * first + sin * second
    turned[..., axes[1]] = cos * second - sin * first
    return turned


def _rise_m(dive: Dive, height_m: float, faults: Faults) -> float:
    """How far the centre of mass climbs after take-off."""
    if dive.armstand:
        return 0.03 * (1 - faults.low)
    if height_m > HIGHEST_SPRINGBOARD_M:
        return 0.6 - 0.5 * faults.low
    best = 1.75 if dive.faces_water else 1.25
    least = 0.25 + 0.07 * dive.half_somersaults
    return best + (least - best) * faults.low


def _spin(
    knots: np.ndarray, free: np.ndarray, hips_in: int, first: float, last: float
) -> np.ndarray:
    """The trunk's angle under the one angular momentum that takes it from `first` to `last`.

    `free` is the share of it that acts at each time.
    """
    x, y = knots[..., 0], knots[..., 1]
    inertia = (x * x + y * y) @ MASS + OWN_INERTIA_M2
    shape_momentum = (y * np.gradient(x, axis=0) - x * np.gradient(y, axis=0)) @ MASS
    per_momentum = np.cumsum(free / inertia)
    recoil = np.cumsum(-free * shape_momentum / inertia)
    momentum = (last - first - recoil[hips_in]) / per_momentum[hips_in]
    return first + recoil + momentum * per_momentum


def _leg_offset(knots: np.ndarray) -> float:
    """Radians by which the legs lead the trunk."""
    _, _, _, hips, _, feet, _ = KEYPOINT_WEIGHTS @ knots
    return float(np.arctan2(*(hips - feet)[:2]))


def _bend(knots: np.ndarray) -> float:
    """Radians by which the line from the feet to the shoulders leads the legs."""
    _, _, shoulders, hips, _, feet, _ = KEYPOINT_WEIGHTS @ knots[:, :2] @ (1j, 1)
    return float(np.angle((shoulders - feet) / (hips - feet)))


def _stance(dive: Dive, recoil_m_s: float, times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(T, 2) where the feet are against the board's tip before take-off, and (T,) its dip.

    A springboard comes level at the speed of its recoil, and follows the feet a little way up.
    """
    pressed = np.sin(np.pi * np.clip(-times_s / PRESS_S, 0, 1)) * PRESS_S / np.pi
    ringing = np.sin(-20 * times_s) / 20 * np.exp(-3 * np.abs(times_s)) * (times_s > 0)
    dip_m = recoil_m_s * (pressed + ringing)
    place = np.stack([np.full_like(times_s, -0.05), -dip_m], 1)
    if dive.faces_water and not dive.armstand:
        hop = np.clip((times_s + 1.05) / 0.63, 0, 1)
        place[:, 0] -= 0.6 * (1 - hop) + np.maximum(-1.05 - times_s, 0)
        place[:, 1] += (0.49 if recoil_m_s else 0.2) * 4 * hop * (1 - hop)
    return place, dip_m


def perform(
    dive: Dive, height_m: float, faults: Faults, build: Build, rng: np.random.Generator
) -> Performance:
    """Does `dive` with the given faults. `rng` draws the diver's own style."""
    upward = np.sqrt(2 * G * _rise_m(dive, height_m, faults))
    reach_m = (1.22 if dive.head_first else 1.08) * np.cos(np.radians(faults.entry_deg))
    fall_m = height_m + (1.08 - reach_m) * build.stature
    flight_s = (upward + np.sqrt(upward**2 + 2 * G * fall_m)) / G
    times_s = np.arange(-round(LEAD_S / STEP_S), (flight_s + TAIL_S) / STEP_S) * STEP_S
    hips_in_s = flight_s + min(reach_m / (G * flight_s - upward), TAIL_S / 2)
    takeoff, contact, hips_in = np.searchsorted(times_s, [0, flight_s, hips_in_s]).tolist()

    poses, twist = choreograph(dive, faults, flight_s, times_s, rng)
    facing = 1 if dive.faces_water or dive.direction == 0 else -1
    if dive.armstand:
        facing = -1 if dive.direction == 2 else 1
    knots = _turn(place_knots(poses, build), twist + (facing < 0) * np.pi, (0, 2))

    away = 1 if dive.direction <= 2 else -1
    upright = np.pi * dive.armstand
    lean = np.radians(rng.uniform(15, 60) if dive.armstand else rng.uniform(2, 8))
    lean = lean * (0.4 if away < 0 else 1) + np.radians(faults.lean_deg)
    standing = np.radians(poses[:, 0] - poses[:, 1] / 2) * facing * (0.25 if dive.armstand else 0.8)
    standing += upright + lean * ease(1 + times_s / 0.5)
    last = upright + away * (np.pi * dive.half_somersaults + np.radians(faults.entry_deg))
    if dive.head_first:
        last -= _leg_offset(knots[hips_in]) + _bend(knots[contact])
    # The water takes the spin out of a body from its first touch.
    free = (times_s > 0) * np.exp(-np.maximum(times_s - flight_s, 0) / rng.uniform(0.03, 0.22))
    spin = np.where(times_s < 0, standing, _spin(knots, free, hips_in, standing[takeoff], last))
    knots = _turn(knots, spin, (0, 1))

    place, dip_m = _stance(dive, upward * (height_m <= HIGHEST_SPRINGBOARD_M), times_s)
    support = knots[:, KNOTS["finger_l" if dive.armstand else "toe_l"], :2]
    centre = place - support + (0, height_m)
    out_m = (1.15 + 0.05 * height_m) * (1 - 0.55 * faults.close) + 0.04 * faults.lean_deg
    outward = max(out_m - centre[takeoff, 0], 0.2) / flight_s
    airborne = np.clip(times_s, 0, flight_s)
    sinking = WATER_BRAKE_S * (1 - np.exp(-np.maximum(times_s - flight_s, 0) / WATER_BRAKE_S))
    flown = np.stack(
        [
            outward * (airborne + sinking),
            upward * airborne - G * airborne**2 / 2 + (upward - G * flight_s) * sinking,
        ],
        1,
    )
    knots[..., :2] += np.where(times_s[:, None] < 0, centre, centre[takeoff] + flown)[:, None]

    depths_m = np.where(times_s > 0, knots[..., 1].min(1), np.inf)
    entry_s = times_s[depths_m.clip(min=0).argmin()]
    splash = abs(faults.entry_deg) / 70 + 0.25 * faults.loose + faults.knees_deg / 200
    splash += rng.uniform(0, 0.15) + 0.15 * (not dive.head_first)
    return Performance(
        dive, height_m, faults, build, times_s, knots, poses, spin, dip_m, entry_s, min(splash, 1)
    )


def random_performance(rng: np.random.Generator) -> Performance:
    return perform(*random_dive(rng), Faults.random(rng), Build.random(rng), rng)
