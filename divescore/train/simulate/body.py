"""An articulated body: joint angles in, 3-D knots out.

The body's own axes are x out of the chest, y from hips to shoulders and z to the side, in metres.
"""

from dataclasses import dataclass, fields

import numpy as np

from divescore.anatomy import PARTS_M, Point

TRUNK_M, THIGH_M, SHIN_M = PARTS_M.values()

Arm = tuple[float, float, float, float]
"""Degrees: raised forwards, raised sideways, elbow bend, forearm turned outwards."""


@dataclass(frozen=True)
class Pose:
    """Joint angles in degrees. All zero is a straight body; negative `hip` is an arch."""

    hip: float = 0
    knee: float = 0
    ankle: float = 15  # 15 is a pointed foot, 85 a flat one
    curl: float = 0
    nod: float = 0
    knees_apart: float = 0
    feet_apart: float = 0
    left: Arm = (0, 5, 0, 0)
    right: Arm = (0, 5, 0, 0)

    def vector(self) -> np.ndarray:
        return np.hstack([getattr(self, field.name) for field in fields(self)]).astype(float)


_MIDLINE = ("waist", "neck", "skull", "face", "chin", "bun", "ponytail")
_PAIRED = (
    *("shoulder", "chest", "blade", "side", "hip", "seat", "knee", "calf", "ankle", "toe"),
    *("elbow", "wrist", "finger", "eye"),
)
KNOTS = {
    name: index
    for index, name in enumerate([*_MIDLINE, *(f"{n}_{side}" for side in "lr" for n in _PAIRED)])
}

# Shares of body mass, lumped at the knots; a paired knot's share counts on each side.
_SHARES = {
    **{"skull": 0.08, "waist": 0.2, "shoulder": 0.085, "hip": 0.13, "knee": 0.07},
    **{"ankle": 0.035, "elbow": 0.025, "wrist": 0.015},
}
MASS = np.array([_SHARES.get(name.split("_")[0], 0.0) for name in KNOTS])

_KEYPOINT_KNOTS = {
    Point.HANDS: "wrist",
    Point.HEAD: "skull",
    Point.SHOULDERS: "shoulder",
    Point.HIPS: "hip",
    Point.KNEES: "knee",
    Point.FEET: "ankle",
}
_MEMBERS = np.array([[k.split("_")[0] == n for k in KNOTS] for n in _KEYPOINT_KNOTS.values()])
KEYPOINT_WEIGHTS = np.vstack([_MEMBERS / _MEMBERS.sum(1, keepdims=True), MASS])
"""(7, knots): each `Point` up to the centre of mass, as a blend of knots."""


@dataclass(frozen=True)
class Build:
    """Proportions, as multiples of a 1.70 m diver's."""

    stature: float = 1.0
    legs: float = 1.0
    shoulders: float = 1.0
    hips: float = 1.0
    girth: float = 1.0
    woman: bool = False

    @staticmethod
    def random(rng: np.random.Generator) -> Build:
        woman = bool(rng.random() < 0.5)
        return Build(
            stature=rng.normal(0.96 if woman else 1.02, 0.035),
            legs=rng.normal(1, 0.035),
            shoulders=rng.normal(0.92 if woman else 1.06, 0.05),
            hips=rng.normal(1.1 if woman else 0.97, 0.05),
            girth=rng.uniform(0.8, 1.2),
            woman=woman,
        )


def _hanging(forwards: np.ndarray, sideways: np.ndarray) -> np.ndarray:
    """(T, 3) unit vectors of a limb swung up from hanging straight down."""
    flat = np.cos(sideways)
    return np.stack([np.sin(forwards) * flat, -np.cos(forwards) * flat, np.sin(sideways)], -1)


def place_knots(poses: np.ndarray, build: Build) -> np.ndarray:
    """(T, 15) pose vectors to (T, knots, 3) places about the centre of mass."""
    hip, knee, ankle, curl, nod, knees_apart, feet_apart, *arms = np.radians(poses).T
    x, y, z = np.eye(3)
    level = np.zeros_like(hip)
    bow = -0.13 * np.sin(curl)[:, None] * x
    top = (TRUNK_M - 0.04 * np.abs(curl))[:, None] * y
    crown = -_hanging(-(nod + 0.6 * curl), level)
    gaze = _hanging(np.pi / 2 - (nod + 0.6 * curl), level)
    skull = top + 0.2 * crown
    at = {
        "waist": 0.42 * top + bow,
        "neck": top + 0.02 * crown,
        "skull": skull,
        "face": skull + 0.032 * gaze - 0.022 * crown,
        "chin": skull + 0.06 * gaze - 0.08 * crown,
        "bun": skull - 0.1 * gaze + 0.03 * crown,
        "ponytail": skull - 0.26 * gaze + 0.13 * crown,
    }
    for side, out, (raised, wide, elbow, turned) in (("l", -1, arms[:4]), ("r", 1, arms[4:])):
        socket = 0 * top + out * 0.075 * build.hips * z
        knees = socket + THIGH_M * build.legs * _hanging(hip, out * (knees_apart - 0.04))
        stagger = out * 0.4 * feet_apart
        shin = _hanging(hip - knee + stagger, out * (feet_apart - 0.7 * knees_apart - 0.03))
        feet = knees + SHIN_M * build.legs * shin
        shoulder = top + out * 0.17 * build.shoulders * z
        elbows = shoulder + 0.29 * _hanging(raised, out * wide)
        forearm = _hanging(raised + elbow, out * turned)
        chest = 0.76 * top + 0.7 * bow + out * 0.07 * build.shoulders * z
        paired = {
            "shoulder": shoulder,
            "chest": chest + (0.045 if build.woman else 0.025) * x,
            "blade": chest - 0.025 * x,
            "side": at["waist"] + out * 0.04 * z,
            "hip": socket,
            "seat": socket + 0.04 * _hanging(hip / 2 - np.pi / 2, level),
            "knee": knees,
            "calf": knees + 0.14 * shin + 0.014 * _hanging(hip - knee - np.pi / 2, level),
            "ankle": feet,
            "toe": feet + 0.18 * _hanging(hip - knee + ankle + stagger, level),
            "elbow": elbows,
            "wrist": elbows + 0.25 * forearm,
            "finger": elbows + 0.36 * forearm,
            "eye": skull + 0.085 * gaze - 0.005 * crown + out * 0.034 * z,
        }
        at |= {f"{name}_{side}": place for name, place in paired.items()}
    knots = np.stack([at[name] for name in KNOTS], 1) * build.stature
    return knots - (MASS @ knots)[:, None]
