"""Marks lost for each measured fault, on the judges' scale. No scored footage set them.

They are sized so that a flawless dive is very good (8.5-9.5), a low, loose but safe one is
a 4 or 5, a smack is under 3, and amateurs on 1 m average what junior internationals do, 5.5.
"""

from typing import NamedTuple

import numpy as np

from divescore.analyse.measurements import Measurements
from divescore.rows import SPLASHES
from divescore.rules import Dive
from divescore.rules.difficulty import LOWEST_PLATFORM_M

FLAWLESS = 8.6
# Judges also see what is not measured (toes, arms, the hurdle), and those faults come with these.
UNMEASURED_FACTOR = 1.33
VERTICAL_DEG, MARKS_PER_DEG = 3.0, 0.075  # 20° off costs over a mark, and a smack five
# A good rise and the least that leaves the board, by take-off.
HURDLE_RISE_M, STANDING_RISE_M, PLATFORM_RISE_M = (1.6, 0.3), (1.15, 0.2), (0.4, 0.0)
LOW_MARKS = {"springboard": 2.0, "platform": 0.6}
# Hip flexion, as it is measured, in a closed pike or tuck and in one that is barely there.
SHAPE_DEG, LOOSE_MARKS = {"B": (150.0, 95.0), "C": (136.0, 96.0)}, 1.7
STRAIGHT_KNEES_DEG, MOST_KNEE_DEG, KNEE_MARKS_PER_DEG = 10.0, 50.0, 0.03
LINED_UP_DEG, BEND_MARKS_PER_DEG = 25.0, 0.018  # divers still close a little bend as they go in
CLOSE_M, CLOSE_MARKS_PER_M = 0.85, 2.5
RIP_M2 = 0.7  # the white water of the cleanest Olympic entries from 10 m
SPLASH_MARKS = 0.9  # lost each time that doubles
SPLASH_LIMITS = (0.7, 1.8, np.inf)  # the most doublings for each of `SPLASHES`


class Deductions(NamedTuple):
    """Marks lost. NaN where the fault could not be seen or does not apply."""

    rotation: float
    low: float
    loose: float
    knees: float
    unfinished: float
    close: float
    splash: float


# What an unseen fault is taken to cost: about a club diver's share, so that hiding gains nothing.
USUAL = Deductions(0.9, 0.7, 0.5, 0.2, 0.2, 0.1, 0.7)


def _over(value: float, allowed: float) -> float:
    return float(np.maximum(value - allowed, 0))


def _hedged(marks: float, usual: float, confidence: float) -> float:
    """So that an award does not jump when a fault is only just seen."""
    return usual + confidence * (marks - usual)


def _low(measured: Measurements, dive: Dive, height_m: float) -> float:
    if dive.armstand:
        return 0.0
    board = "platform" if height_m >= LOWEST_PLATFORM_M else "springboard"
    good_m, least_m = HURDLE_RISE_M if dive.faces_water else STANDING_RISE_M
    if board == "platform":
        good_m, least_m = PLATFORM_RISE_M
    share = (good_m - measured.rise_m(height_m)) / (good_m - least_m)
    return float(LOW_MARKS[board] * np.clip(share, 0, 1))


def splash_doublings(measured: Measurements, height_m: float) -> float:
    """How many times a rip's white water was doubled. A longer fall throws up more."""
    rip_m2 = RIP_M2 * ((height_m + 1) / 11) ** 0.4
    return float(np.log2(np.maximum(measured.splash_m2 / rip_m2, 1)))


def splash_word(measured: Measurements, height_m: float) -> str:
    doublings = splash_doublings(measured, height_m)
    return next(
        (word for word, limit in zip(SPLASHES, SPLASH_LIMITS, strict=True) if doublings < limit), ""
    )


def deduct(measured: Measurements, dive: Dive, height_m: float) -> Deductions:
    tight_deg, loose_deg = SHAPE_DEG.get(dive.position, (np.nan, np.nan))
    openness = (tight_deg - measured.tightest_deg) / (tight_deg - loose_deg)
    soft_deg = np.minimum(_over(measured.knees_deg, STRAIGHT_KNEES_DEG), MOST_KNEE_DEG)
    off_deg = _over(abs(measured.entry_angle_deg), VERTICAL_DEG)
    bent_deg = _over(abs(measured.entry_bend_deg), LINED_UP_DEG)
    return Deductions(
        rotation=_hedged(MARKS_PER_DEG * off_deg, USUAL.rotation, measured.angle_confidence),
        low=_hedged(_low(measured, dive, height_m), USUAL.low, measured.rise_confidence),
        loose=_hedged(
            LOOSE_MARKS * np.clip(openness, 0, 1.2), USUAL.loose, measured.shape_confidence
        ),
        knees=_hedged(KNEE_MARKS_PER_DEG * soft_deg, USUAL.knees, measured.contact_confidence),
        unfinished=_hedged(
            BEND_MARKS_PER_DEG * bent_deg, USUAL.unfinished, measured.contact_confidence
        ),
        close=CLOSE_MARKS_PER_M * _over(CLOSE_M, measured.distance_m),
        splash=SPLASH_MARKS * min(splash_doublings(measured, height_m), 3),
    )


def filled(deductions: Deductions) -> np.ndarray:
    """(7,) with the usual cost for what was unseen."""
    return np.where(np.isnan(deductions), USUAL, deductions)


def geometric_award(deductions: Deductions) -> float:
    """Faults overlap in a judge's mind, so each further mark lost takes off a little less."""
    return float(FLAWLESS * np.exp(-filled(deductions).sum() * UNMEASURED_FACTOR / FLAWLESS))
