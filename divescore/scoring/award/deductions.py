"""Marks lost in the take-off, the flight and the entry, at any pool.

A measurement is a distribution, and a fault costs its mean over that. So a doubtful one costs about
what is usual, and cannot swing the award.
"""

from dataclasses import replace
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from divescore.analyse.measurements import Measurements
from divescore.anatomy import Form
from divescore.rules import Dive, dd
from divescore.rules.difficulty import LOWEST_PLATFORM_M

# Judges also see what is not measured (toes, arms, the hurdle), and those faults come with these.
# They take this share of the award from a club's dives, and from those that only the elite can do.
UNMEASURED_SHARES, UNMEASURED_DDS = (0.24, 0.12), (2.2, 3.2)
NEARLY_FLAWLESS_MARKS = 0.1  # a dive that loses less than this has few unmeasured faults either
PANEL_SD = 0.6  # of a panel about the award that perfect measurements would give
FOUR_IN_FIVE = 1.2816  # standard deviations
HURDLE_RISE_M, STANDING_RISE_M, PLATFORM_RISE_M = 1.5, 1.1, 0.3  # a good rise, by take-off
CLOSED_DEG = {"B": 150.0, "C": 140.0}  # hip flexion in a tight pike and a tight tuck
STRAIGHT_KNEES_DEG = 8.0
# The standard deviation at which a measurement says little more than a guess would.
MOST_DOUBT = Form(8, 9, 16, 18, 0.12, 22, 18)
CLEAR_SHARE = 0.4  # of that, in clear video
UPSET_SD = 0.45  # marks by which a passer-by, a gap or a flicker may move the award
BEST_ANGLE_DEG = 2.0  # the median of the Olympic entries that get 8.5 or more
RIP_M2 = 0.7  # the white water of the cleanest Olympic entries from 10 m

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_WEIGHTS /= _WEIGHTS.sum()


class Deductions(NamedTuple):
    """Marks lost to each fault, in the order in which a dive shows them."""

    lean: float
    low: float
    close: float
    loose: float
    knees: float
    late: float
    rotation: float
    splash: float


class Margins(NamedTuple):
    """How far a dive is past the point at which its deduction ends. A coach may ask for more."""

    rise_m: float = nan
    tightest_deg: float = nan
    knees_deg: float = nan


def splash_doublings(measured: Measurements, height_m: float) -> float:
    """How many times a rip's white water was doubled. A longer fall throws up more."""
    rip_m2 = RIP_M2 * ((height_m + 1) / 11) ** 0.4
    return float(np.log2(np.maximum(measured.splash_m2 / rip_m2, 0.5)))


def _good_rise_m(dive: Dive, height_m: float) -> float:
    if height_m >= LOWEST_PLATFORM_M:
        return PLATFORM_RISE_M
    return HURDLE_RISE_M if dive.faces_water else STANDING_RISE_M


def margins(measured: Measurements, dive: Dive, height_m: float) -> Margins:
    return Margins(
        measured.rise_m(height_m) - _good_rise_m(dive, height_m),
        measured.tightest_deg - CLOSED_DEG.get(dive.position, nan),
        STRAIGHT_KNEES_DEG - measured.knees_deg,
    )


def _spread(value: float, sd: float, usual: float, usual_sd: float) -> np.ndarray:
    """What a quantity may have been: near its measurement, or if unseen as for any club diver."""
    if isnan(value):
        return usual + usual_sd * _NODES
    return value + (usual_sd / 2 if isnan(sd) else sd) * _NODES


def _beyond_clear(measured: Measurements) -> Measurements:
    """With only the doubt that clear video does not have. The rest varies with the contrast between
    a diver and the pool, for which nobody should lose marks."""
    sd, most = (np.array([*vars(each).values()]) for each in (measured.sd, MOST_DOUBT))
    return replace(measured, sd=Form(*np.sqrt((sd**2 - (CLEAR_SHARE * most) ** 2).clip(0))))


def _costs(measured: Measurements, dive: Dive, height_m: float) -> np.ndarray:
    """(faults, nodes): the marks lost, for each value that the fault's measurement may have had."""
    sd, platform = measured.sd, height_m >= LOWEST_PLATFORM_M
    # A lean is a fault only as far as it sends the diver out rather than up.
    thrown_deg = np.fmin(measured.takeoff_lean_deg, measured.launch_deg)
    lean_deg = _spread(thrown_deg, sd.takeoff_lean_deg, 10, 7)
    # A forward somersault is thrown from a lean, and an armstand falls into its dive.
    allowed_deg = 6 + 2 * dive.half_somersaults * (dive.direction == 1) + 8 * platform
    good_m = _good_rise_m(dive, height_m)
    rise = _spread(measured.rise_m(height_m) / good_m, 0.08 / good_m, 0.55, 0.2)
    open_deg = CLOSED_DEG.get(dive.position, 0) - _spread(
        measured.tightest_deg, sd.tightest_deg, 130, 15
    )
    soft_deg = _spread(measured.knees_deg, sd.knees_deg, 12, 12) - STRAIGHT_KNEES_DEG
    angle_deg = _spread(measured.entry_angle_deg, sd.entry_angle_deg, 0, 18)
    off_deg = (abs(angle_deg - BEST_ANGLE_DEG) - 4).clip(0)
    # Divers still close a little bend as they go in.
    bent_deg = (_spread(measured.hips_at_entry_deg, sd.hips_at_entry_deg, 20, 20) - 20).clip(0)
    costs = {
        "lean": 0.06 * (lean_deg - allowed_deg).clip(0, 25) * (not dive.armstand),
        "low": (0.5 if platform else 2.6) * (1 - rise).clip(0, 1) * (not dive.armstand),
        "close": 2.5
        * (0.7 - _spread(measured.distance_m, 0.15, 1.3, 0.4)).clip(0)
        * (not platform),
        "loose": 0.03 * open_deg.clip(0, 60) * (not dive.half_twists),  # a twister's pike is brief
        "knees": 0.03 * soft_deg.clip(0, 50),
        "late": 0.012 * bent_deg + (bent_deg / 45) ** 2,  # with no come-out, the rules allow 2
        "rotation": 0.055 * off_deg + (off_deg / 24) ** 2,  # a smack costs all
        "splash": 0.6 * _spread(splash_doublings(measured, height_m), 0.3, 0.8, 0.8).clip(0, 3),
    }
    return np.array([costs[fault] for fault in Deductions._fields])


def deduct(measured: Measurements, dive: Dive, height_m: float) -> tuple[Deductions, float, float]:
    """The marks lost, the award that they leave, and half of its range."""
    costs = _costs(measured, dive, height_m)
    lost = _costs(_beyond_clear(measured), dive, height_m) @ _WEIGHTS
    level = np.interp(dd(dive, height_m) or 0, UNMEASURED_DDS, UNMEASURED_SHARES)
    unmeasured = -level * np.expm1(-lost.sum() / NEARLY_FLAWLESS_MARKS)
    # Faults overlap in a judge's mind, so each further mark lost takes off a little less.
    left = np.exp(-lost.sum() / 10) * (1 - unmeasured)
    variance = left**2 * (np.square(costs - lost[:, None]) @ _WEIGHTS).sum() + PANEL_SD**2
    variance += UPSET_SD**2 * bool(measured.upset)
    variance += (10 * (level - unmeasured) / 2) ** 2  # a flawless look may yet hide such faults
    return Deductions(*lost.tolist()), float(10 * left), FOUR_IN_FIVE * float(np.sqrt(variance))
