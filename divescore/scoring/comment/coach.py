"""A coach's words for what was measured: the best thing in the dive, and the costliest fault."""

import math
from typing import TYPE_CHECKING, NamedTuple

from divescore.rules.difficulty import LOWEST_PLATFORM_M
from divescore.rules.dives import POSITIONS
from divescore.scoring.award import SURE_TO_SAY, WELL_OFF_DEG

if TYPE_CHECKING:
    from divescore.scoring.award.assess import Assessment

# Lost to one fault: none to speak of, more than measuring may be out by, and enough to comment on.
CLEAN_MARKS, LEAST_MARKS, FAULT_MARKS = 0.2, 0.35, 0.5
RIP_SCORE = 8.0  # a small splash is a rip only on a dive that was good as well
BANDS = {"Very good": 8.5, "Good": 7.0, "Satisfactory": 5.0, "Deficient": 2.5, "Unsatisfactory": 0}
PRAISE = {
    "rip": "a rip entry",
    "splash": "little splash",
    "rotation": "vertical on entry",
    "low": "good height off the take-off",
    "loose": "a tight {shape} in the air",
    "knees": "straight legs into the water",
}
FAULTS = {
    "rotation": "{how} {rotation} on entry",
    "low": "low off the take-off",
    "loose": "a loose {shape} in the air",
    "knees": "soft knees",
    "unfinished": "a late come-out, still bent at the water",
    "close": "close to the board",
    "splash": "{splash} splash",
}


class Loss(NamedTuple):
    words: str
    marks: float


def _sound_deductions(dive: "Assessment") -> dict[str, float]:
    """Without those that are not measured well enough to speak of."""
    lost = dive.deductions._asdict()
    if dive.height_m >= LOWEST_PLATFORM_M:  # the rise is small, and a camera must follow the fall
        lost["low"] = lost["close"] = math.nan
    if dive.measurements.rise_confidence < SURE_TO_SAY:
        lost["low"] = math.nan
    if dive.dive.half_twists or dive.measurements.shape_confidence < SURE_TO_SAY:
        lost["loose"] = math.nan  # a twister's pike is brief
    return lost


def losses(dive: "Assessment", score: float) -> list[Loss]:
    """The faults seen, costliest first. Together they cost no more than the score has lost."""
    lost = _sound_deductions(dive)
    off_line = dive.rotation in ("short", "over")
    lost["rotation"] = max(lost["rotation"], FAULT_MARKS) if off_line else 0
    lost["splash"] *= dive.splash != "small"
    named = {name: marks for name, marks in lost.items() if marks >= LEAST_MARKS}
    share = min((10 - score) / (sum(named.values()) or 1), 1)
    fillers = {
        "how": "well" if abs(dive.measurements.entry_angle_deg) > WELL_OFF_DEG else "a little",
        "rotation": dive.rotation,
        "shape": POSITIONS[dive.dive.position],
        "splash": "a big" if dive.splash == "big" else "some",
    }
    found = (Loss(FAULTS[name].format(**fillers), share * marks) for name, marks in named.items())
    return sorted(found, key=lambda loss: -loss.marks)


def _praise(dive: "Assessment", score: float) -> list[str]:
    earned = {name: marks < CLEAN_MARKS for name, marks in _sound_deductions(dive).items()}
    earned["rotation"] = dive.rotation == "vertical"
    earned["rip"] = earned["splash"] and earned["rotation"] and score >= RIP_SCORE
    earned["splash"] = dive.splash == "small" and not earned["rip"]
    earned["rotation"] &= not earned["rip"]
    shape = POSITIONS[dive.dive.position]
    return [words.format(shape=shape) for name, words in PRAISE.items() if earned[name]]


def comment(dive: "Assessment", score: float) -> str:
    """Says nothing of what was unseen, and names no more fault than the score leaves room for."""
    good, bad = (2, 0) if score >= 9 else (1, 1) if score >= 7 else (1, 2) if score >= 5 else (0, 2)
    faults = losses(dive, score)
    # A dive that is less than good has its worst fault named, however small that seemed.
    least = faults[:1] if score < BANDS["Good"] else []
    worst = [loss for loss in faults if loss.marks >= FAULT_MARKS] or least
    parts = (_praise(dive, score)[:good], [loss.words for loss in worst[:bad]])
    said = ", but ".join(" and ".join(part) for part in parts if part)
    band = next(word for word, floor in BANDS.items() if score >= floor)
    return f"{band}: {said}." if said else f"{band}."
