"""How a dive is done: the shapes that a diver passes through, and when."""

from dataclasses import dataclass, replace

import numpy as np

from divescore.rules import Dive
from divescore.train.simulate.body import Arm, Pose

OVERHEAD: Arm = (176, -7, 0, -12)
WIDE: Arm = (120, 78, 0, 78)
DOWN: Arm = (4, 6, 5, 0)
REACHING: Arm = (130, 5, 10, 0)
BACKSWING: Arm = (-35, 20, 10, 15)
ON_SHINS: Arm = (18, 16, 42, -30)
ROUND_LEGS: Arm = (35, 22, 108, -48)
TO_TOES: Arm = (128, 3, 0, -3)
ON_THIGHS: Arm = (25, 4, 10, -8)
AT_CHEST: Arm = (25, 25, 100, -60)
BEHIND_HEAD: Arm = (170, 40, 70, -60)

Keys = list[tuple[float, Pose]]


@dataclass(frozen=True)
class Faults:
    """Known amounts of what judges take marks for. All zero is a perfect dive."""

    entry_deg: float = 0.0  # past vertical as the hips go in; negative is short
    low: float = 0.0  # 0-1, from the best height to the least
    close: float = 0.0  # 0-1, from a good distance to brushing the board; negative is far out
    loose: float = 0.0  # 0-1, an open shape
    knees_deg: float = 0.0  # bend where the legs should be straight
    lean_deg: float = 0.0  # out over the water at take-off, which throws the dive outwards
    late: float = 0.0  # 0-1, a late come-out that leaves the hips bent at the water
    feet: float = 0.0  # 0-1, flat feet and legs apart

    @staticmethod
    def random(rng: np.random.Generator) -> Faults:
        """A diver of any standard, whose faults tend to come together."""
        rough = rng.uniform(0.1, 1)
        entry_deg = rng.standard_t(4) * (4 + 16 * rough)
        return Faults(
            entry_deg=float(np.clip(entry_deg * rng.choice([1, 4], p=(0.93, 0.07)), -85, 85)),
            low=float(np.clip(rng.normal(0.7 * rough, 0.2), 0, 1)),
            close=float(np.clip(rng.normal(-0.2 * rough, 0.5), -1.5, 1)),
            loose=float(np.clip(rng.normal(0.6 * rough, 0.25), 0, 1)),
            knees_deg=float(min(rng.exponential(14 * rough), 50)),
            lean_deg=float(np.clip(rng.normal(7 * rough, 7), -6, 28)),
            late=float(np.clip(rng.normal(0.6 * rough, 0.3), 0, 1)),
            feet=float(np.clip(rng.normal(0.5 * rough, 0.3), 0, 1)),
        )


def _pose(arms: Arm, hip: float = 0, knee: float = 0, **angles: float) -> Pose:
    return Pose(hip=hip, knee=knee, left=arms, right=arms, **angles)


def _pick(rng: np.random.Generator, *arms: Arm) -> Arm:
    return arms[rng.integers(len(arms))]


def _position(dive: Dive, faults: Faults, rng: np.random.Generator) -> Pose:
    """The shape held in the somersault."""
    simple = dive.half_somersaults <= 3
    if dive.position == "C":
        return _pose(
            ON_SHINS,
            hip=148 - 50 * faults.loose,
            knee=rng.uniform(128, 145) - 30 * faults.loose,
            curl=38 - 20 * faults.loose,
            nod=rng.uniform(-15, 30),
            knees_apart=rng.exponential(4 + 10 * faults.loose),
        )
    if dive.position == "A":
        arch = rng.uniform(0, 25) if dive.spins_forward else rng.uniform(10, 60)
        arms = _pick(rng, WIDE, WIDE, DOWN, ON_THIGHS)
        return _pose(arms, -arch, faults.knees_deg, curl=-0.5 * arch, nod=-0.5 * arch)
    arms = _pick(rng, TO_TOES, WIDE, WIDE, *[ROUND_LEGS] * (2 if simple else 12))
    depth = (rng.uniform(85, 140) if dive.position == "D" else 162) - 60 * faults.loose
    return _pose(
        WIDE if dive.position == "D" else arms,
        hip=depth,
        knee=faults.knees_deg,
        curl=36 - 18 * faults.loose,
        nod=rng.uniform(-25, 15),
    )


def _start(dive: Dive, rng: np.random.Generator) -> Keys:
    """From standing to the last touch of the board, at time zero."""
    if dive.armstand:
        still = _pose(OVERHEAD, nod=-25)
        if dive.direction == 2:
            press = _pose(REACHING, rng.uniform(50, 110), rng.uniform(0, 70))
            return [(-0.9, still), (-0.3, press), (0, _pose(OVERHEAD, rng.uniform(-15, 60)))]
        return [(-0.5, still), (0, _pose(OVERHEAD, rng.uniform(-25, 40), nod=-20))]
    effort = min(dive.half_somersaults / 6, 1)
    if dive.spins_forward:
        thrown = rng.uniform(0, 20) + rng.uniform(35, 65) * effort
        leave = _pose(REACHING if effort > 0.4 else OVERHEAD, thrown, 3, curl=25 * effort)
    else:
        leave = _pose(OVERHEAD, -8 - 22 * effort, rng.uniform(0, 35) * effort, curl=-20 * effort)
    crouch, riding_s = rng.uniform(55, 95), rng.uniform(0, 0.12)  # on straight legs, at the end
    hurdle = _pose(OVERHEAD, 70, 85, ankle=30) if dive.faces_water else _pose(WIDE, ankle=50)
    return [
        (-1.3, _pose(_pick(rng, DOWN, DOWN, WIDE), ankle=85)),
        (-0.85, hurdle),
        (-0.5, _pose(_pick(rng, OVERHEAD, WIDE), 15, 20, ankle=70)),
        (-0.28 - riding_s / 2, _pose(BACKSWING, crouch, crouch, ankle=100, curl=10)),
        (
            -0.14 - riding_s,
            _pose(_pick(rng, OVERHEAD, REACHING), 0.5 * crouch, 0.6 * crouch, ankle=85),
        ),
        (-0.02 - riding_s, replace(leave, hip=0.6 * leave.hip, curl=0.6 * leave.curl)),
        (0, leave),
    ]


def _twist_window(dive: Dive, rng: np.random.Generator) -> tuple[float, float]:
    """The part of the flight, as fractions, in which the diver twists."""
    if dive.half_somersaults == 1:
        return (0.05, 0.65) if dive.position == "A" else (0.5, 0.9)
    length = rng.uniform(0.9, 1.1) * min(0.25 + 0.055 * dive.half_twists, 0.6)
    if dive.position == "D":
        start = rng.uniform(0.15, 0.26) if dive.spins_forward else rng.uniform(0.02, 0.14)
        return start, min(start + length + 0.08, 0.76)
    if dive.spins_forward and rng.random() < 0.8:
        end = rng.uniform(0.68, 0.76)
        return max(end - 0.85 * length, 0.3), end
    start = rng.uniform(0.02, 0.08)
    return start, start + 0.9 * length


def _shapes(
    dive: Dive, faults: Faults, twist: tuple[float, float], out: float, rng: np.random.Generator
) -> Keys:
    """Shapes by fraction of the flight, up to the come-out at `out`."""
    held = _position(dive, faults, rng)
    if dive.half_twists and dive.half_somersaults > 1:
        start, end = twist
        wrap = Pose(
            hip=rng.uniform(-12, 10 + 25 * faults.loose),
            knee=faults.knees_deg,
            left=AT_CHEST,
            right=_pick(rng, AT_CHEST, BEHIND_HEAD, BEHIND_HEAD, OVERHEAD),
        )
        before = [(min(0.13, start - 0.08), held), (start - 0.05, held)] if start > 0.15 else []
        pikes_down = dive.head_first or dive.position != "D"
        after = [(end + 0.09, held), (max(out, end + 0.1), held)] if pikes_down else []
        return [*before, (start + 0.07, wrap), (end - 0.04, wrap), *after]
    if dive.flying:
        flown = _position(replace(dive, position="A"), faults, rng)
        turn = rng.uniform(0.33, 0.45)
        return [(0.12, flown), (turn, flown), (turn + 0.13, held), (max(out, turn + 0.2), held)]
    if dive.half_somersaults <= 1 and dive.position != "A":
        top = rng.uniform(0.33, 0.48)
        return [(top, held), (top + rng.uniform(0.03, 0.14), held)]
    return [(rng.uniform(0.14, 0.22) + 0.1 * faults.loose, held), (out, held)]


def _finish(
    dive: Dive, faults: Faults, left_at: float, last: Pose, rng: np.random.Generator
) -> Keys:
    """From the last held shape, left at fraction `left_at`, to the line that enters the water."""
    forwards = dive.spins_forward != bool(dive.half_twists % 2)
    unfinished = faults.loose * rng.uniform(0, 20) + max(-faults.entry_deg - 15, 0) * 0.6
    bend = unfinished if forwards or not dive.head_first else -rng.uniform(5, 25 + unfinished / 2)
    still_in = faults.late**2 * rng.uniform(0.45, 0.8)  # the share of the shape that is left
    bend += still_in * max(last.hip - bend, 0)
    arms = OVERHEAD if dive.head_first else DOWN
    apart = rng.exponential(1 + 8 * faults.feet)
    knee = faults.knees_deg + (0 if dive.head_first else unfinished) + still_in**2 * last.knee
    line = _pose(arms, bend, knee, curl=0.3 * bend, feet_apart=apart)
    opening = _pose(
        _pick(rng, WIDE, REACHING, AT_CHEST) if forwards else _pick(rng, ON_THIGHS, WIDE, AT_CHEST),
        hip=bend + (last.hip - bend) * rng.uniform(*((0.4, 0.8) if forwards else (0.1, 0.5))),
        knee=faults.knees_deg + last.knee * (rng.uniform(0, 0.3) + 0.7 * still_in),
        curl=last.curl / 2,
    )
    lined_up = rng.uniform(0.95, 0.99) + 0.04 * faults.late
    under = replace(line, hip=0.3 * bend, curl=0)
    return [(left_at + 0.45 * (lined_up - left_at), opening), (lined_up, line), (1.15, under)]


def choreograph(
    dive: Dive, faults: Faults, flight_s: float, times_s: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(T, 15) pose vectors and (T,) radians twisted, at `times_s` from take-off."""
    twist = _twist_window(dive, rng)
    out = 1 - (rng.uniform(0.26, 0.46) - 0.12 * faults.late) / max(flight_s, 1.0)
    start = _start(dive, rng)
    flight = _shapes(dive, faults, twist, out, rng)
    flight += _finish(dive, faults, *flight[-1], rng)
    keys = start + [(share * flight_s, pose) for share, pose in flight]
    key_times = np.maximum.accumulate([time for time, _ in keys]) + 1e-3 * np.arange(len(keys))
    vectors = np.array([pose.vector() for _, pose in keys])
    vectors[:, 2:5] += rng.normal(0, 5, vectors[:, 2:5].shape)
    vectors[len(start) :, 2] += 65 * faults.feet
    vectors[:, 7:] += rng.normal(0, 5 + 7 * faults.loose, vectors[:, 7:].shape)

    place = np.interp(times_s, key_times, np.arange(len(keys)))
    index = np.minimum(place.astype(int), len(keys) - 2)
    blend = ease(place - index)[:, None]
    poses = vectors[index] * (1 - blend) + vectors[index + 1] * blend
    through = np.clip((times_s / flight_s - twist[0]) / (twist[1] - twist[0]), 0, 1)
    turned = np.pi * dive.half_twists * (through + ease(through)) / 2
    return poses, turned * rng.choice([-1, 1])


def ease(share: np.ndarray) -> np.ndarray:
    """Goes from 0 to 1 as `share` does, starting and stopping gently."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)
