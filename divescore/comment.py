"""A coach's words for what was measured: the best thing in the dive, and the costliest fault."""

import numpy as np

from divescore.award.geometry import Deductions, splash_doublings
from divescore.measure import Measurements
from divescore.rules import Dive
from divescore.rules.difficulty import LOWEST_PLATFORM_M
from divescore.rules.dives import POSITIONS

VERTICAL_WITHIN_DEG = 10.0  # about twice the error of the measured angle
SPLASH_WORDS = ((0.7, "small"), (1.8, "some"), (np.inf, "big"))  # by doublings of a rip's area
CLEAN_MARKS, FAULT_MARKS, BAD_MARKS = 0.2, 0.5, 1.5  # lost to one fault: none, a little, a lot
BANDS = (
    (8.5, "Very good"),
    (7.0, "Good"),
    (5.0, "Satisfactory"),
    (2.5, "Deficient"),
    (0.0, "Unsatisfactory"),
)


def rotation_word(measured: Measurements) -> str:
    angle_deg = np.round(measured.entry_angle_deg)
    if np.isnan(angle_deg):
        return ""
    return (
        "vertical"
        if abs(angle_deg) <= VERTICAL_WITHIN_DEG
        else "over"
        if angle_deg > 0
        else "short"
    )


def splash_word(measured: Measurements, height_m: float) -> str:
    doublings = splash_doublings(measured, height_m)
    return next((word for limit, word in SPLASH_WORDS if doublings < limit), "")


def comment(
    score: float, lost: Deductions, measured: Measurements, dive: Dive, height_m: float
) -> str:
    """Says nothing of what was unseen, and names no more fault than the score leaves room for."""
    shape, rotation, splash = (
        POSITIONS[dive.position],
        rotation_word(measured),
        splash_word(measured, height_m),
    )
    # A platform's small rise, and a twister's brief pike, are not measured well enough to name.
    if height_m >= LOWEST_PLATFORM_M:
        lost = lost._replace(low=np.nan)
    if dive.half_twists:
        lost = lost._replace(loose=np.nan)
    praise = (
        (splash == "small", "a clean entry with little splash"),
        (rotation == "vertical", "vertical on entry"),
        (lost.low < CLEAN_MARKS, "good height off the take-off"),
        (lost.loose < CLEAN_MARKS, f"a tight {shape}"),
        (lost.knees < CLEAN_MARKS, "straight legs into the water"),
    )
    slightly = "a little " if lost.rotation < BAD_MARKS else "well "
    faults = {
        "rotation": rotation in ("short", "over") and f"{slightly}{rotation} on entry",
        "low": "low off the take-off",
        "loose": f"a loose {shape}",
        "knees": "soft knees",
        "unfinished": "a late come-out, still bent at the water",
        "close": "close to the board",
        "splash": {"some": "some splash", "big": "a big splash"}.get(splash),
    }
    named = [
        (marks, faults[name]) for name, marks in lost._asdict().items() if marks >= FAULT_MARKS
    ]
    worst = [words for _, words in sorted(named, key=lambda pair: -pair[0]) if words]
    best = [words for earned, words in praise if earned]
    good, bad = (2, 0) if score >= 9 else (1, 1) if score >= 7 else (1, 2) if score >= 5 else (0, 2)
    clauses = [" and ".join(part) for part in (best[:good], worst[:bad]) if part]
    band = next(word for floor, word in BANDS if score >= floor)
    return f"{band}: {', but '.join(clauses)}." if clauses else f"{band}."
