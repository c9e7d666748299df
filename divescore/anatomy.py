"""The terms in which the simulator, the network and the measurements describe a diver."""

from dataclasses import dataclass
from enum import IntEnum
from math import nan

import numpy as np

G = 9.81  # m/s²


def fall_m(time_s: float) -> float:
    """How far a body falls from rest in this time, or climbs in it to the top of its flight."""
    return float(G / 2 * np.maximum(time_s, 0) ** 2)


class Point(IntEnum):
    """Keypoints. A pair (two knees) is one point midway, as a camera at the side sees it."""

    HANDS = 0
    HEAD = 1
    SHOULDERS = 2
    HIPS = 3
    KNEES = 4
    FEET = 5
    CENTRE = 6  # of mass
    WATER = 7  # where the body goes in


class Visibility(IntEnum):
    SEEN = 0
    HIDDEN = 1
    UNDER_WATER = 2
    OUT_OF_FRAME = 3


class Phase(IntEnum):
    NO_DIVER = 0
    BOARD = 1
    FLIGHT = 2
    ENTRY = 3
    SPLASH = 4


@dataclass(frozen=True)
class Form:
    """How the body was held in each phase of a dive. NaN where it does not apply."""

    takeoff_lean_deg: float = nan  # from the feet to the centre of mass; positive is outwards
    launch_deg: float = nan  # how far from upright the centre of mass leaves the board
    tightest_deg: float = nan  # hip flexion in the tuck or pike
    knees_deg: float = nan  # through the flight; for a tuck, at contact
    come_out_s: float = nan  # how long before contact the hips open past a right angle
    hips_at_entry_deg: float = nan  # flexion at first contact
    entry_angle_deg: float = nan  # of the body's line as the hips go in; positive is over


# The body as a tree of parts, with each part's length on a diver 1.70 m tall.
PARTS_M = {
    (Point.HIPS, Point.SHOULDERS): 0.49,
    (Point.HIPS, Point.KNEES): 0.42,
    (Point.KNEES, Point.FEET): 0.42,
}
