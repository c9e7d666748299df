"""A coach's words for what was measured: the costliest fault, its cause, and one correction.

A dive is compared with what is usual on its board at its venue. The score plays no part.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from divescore.rules.difficulty import LOWEST_PLATFORM_M
from divescore.rules.dives import POSITIONS
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.deductions import Deductions

WORSE_MARKS = 0.08  # beyond the usual cost of a fault, before it is worth a word
BETTER_SHARE, LEAST_GAIN_MARKS = 0.6, 0.12  # of the usual cost, and saved on it, for praise
MOST_OTHER_FAULTS = 2
LEAST_LISTED_MARKS = 0.25  # a usual fault is in no comment, but from here it is among the losses

# The faults that bring on each one, the likeliest first.
CAUSES = {
    "low": ("lean",),
    "late": ("low", "loose"),
    "short": ("low", "loose"),
    "over": ("late",),
    "splash": ("over", "short", "late"),
}
CORRECTIONS = {
    "lean": "Stand up before you throw.",
    "low": "Wait for the board, and push right through your toes.",
    "close": "Keep your head up, and jump up and out.",
    "loose": "Squeeze the {shape} shut.",
    "knees": "Lock your knees.",
    "late": "Come out sooner, and stretch for the water.",
    "short": "Hold the shape a moment longer.",
    "over": "Come out a moment sooner.",
    "splash": "Grab a flat hand, and stay tight through the water.",
}
OTHER_CORRECTIONS = {
    "low from a platform": "Finish the jump before you start the spin.",
    "short with no shape": "Put a little more into the rotation.",
    "over with no shape": "Put a little less into the rotation.",
    "splash feet first": "Arms tight to your sides, and point your toes.",
}


class Loss(NamedTuple):
    words: str
    marks: float
    fault: str  # a field of `Deductions`


def _phrases(dive: Assessment) -> dict[str, tuple[float, str, str]]:
    """For each deduction: what it rests on, and the words for it as a fault and as praise."""
    seen, shape = dive.seen, POSITIONS[dive.dive.position]
    rise_m, off_deg = seen.rise_m(dive.height_m), abs(seen.entry_angle_deg)
    # From a platform the rise is small, and a camera must follow the fall.
    known = math.nan if dive.height_m >= LOWEST_PLATFORM_M else 0
    return {
        "lean": (
            seen.takeoff_lean_deg,
            f"leaning {seen.takeoff_lean_deg:.0f}° out at take-off",
            "upright at take-off",
        ),
        "low": (rise_m + known, f"low, rising {rise_m:.1f} m", f"high, rising {rise_m:.1f} m"),
        "close": (seen.distance_m + known, f"close, {seen.distance_m:.1f} m from the board", ""),
        "loose": (
            seen.tightest_deg,
            f"an open {shape} ({seen.tightest_deg:.0f}°)",
            f"a tight {shape} ({seen.tightest_deg:.0f}°)",
        ),
        "knees": (seen.knees_deg, f"soft knees ({seen.knees_deg:.0f}°)", "straight legs"),
        "late": (
            seen.hips_at_entry_deg,
            f"still bent {seen.hips_at_entry_deg:.0f}° at the water",
            "stretched before the water",
        ),
        "rotation": (
            off_deg,
            f"{off_deg:.0f}° {dive.rotation} on entry" * (dive.rotation != "vertical"),
            "vertical on entry" * (dive.rotation == "vertical"),
        ),
        "splash": (
            seen.splash_m2,
            {"some": "some splash", "big": "a big splash"}.get(dive.splash, ""),
            "little splash" * (dive.splash == "small"),
        ),
    }


def compare(dive: Assessment) -> tuple[list[Loss], list[Loss]]:
    """What was seen to be worse than usual, costliest first; and what better, the best first."""
    worse, better = [], []
    for name, (measurement, fault, praise) in _phrases(dive).items():
        marks, usual = getattr(dive.deductions, name), getattr(dive.usual, name)
        if math.isnan(measurement):
            continue
        if fault and marks > usual + WORSE_MARKS:
            worse.append(Loss(fault, marks, name))
        elif praise and 0 < marks + 1e-9 < min(BETTER_SHARE * usual, usual - LEAST_GAIN_MARKS):
            unearned = {
                "lean": dive.dive.armstand,
                "loose": dive.dive.half_twists,
                "rotation": any(loss.fault == "late" for loss in worse),  # a bent body has no line
            }
            better += [Loss(praise, usual - marks, name)] * (not unearned.get(name))
    return sorted(worse, key=lambda loss: -loss.marks), sorted(better, key=lambda gain: -gain.marks)


def losses(dive: Assessment, score: float) -> list[Loss]:
    """Each fault that was seen and not praised, costliest first. Together they cost no
    more than the score has lost."""
    lost = compare(replace(dive, usual=Deductions(*np.minimum(dive.usual, LEAST_LISTED_MARKS))))[0]
    praised = {gain.fault for gain in compare(dive)[1]}
    lost = [loss for loss in lost if loss.fault not in praised]
    share = min((10 - score) / (sum(loss.marks for loss in lost) or 1), 1)
    return [loss._replace(marks=share * loss.marks) for loss in lost]


def _case(loss: Loss, dive: Assessment) -> str:
    """Short and over are one deduction, with opposite causes and corrections."""
    return dive.rotation if loss.fault == "rotation" else loss.fault


def _correction(fault: str, dive: Assessment) -> str:
    cases = {
        "from a platform": dive.height_m >= LOWEST_PLATFORM_M,
        "with no shape": dive.dive.position in "AD" or dive.dive.half_somersaults == 1,
        "feet first": not dive.dive.head_first,
    }
    special = (OTHER_CORRECTIONS.get(f"{fault} {case}") for case in cases if cases[case])
    words = next(filter(None, special), CORRECTIONS[fault])
    return words.format(shape=POSITIONS[dive.dive.position])


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def comment(dive: Assessment) -> str:
    worse, better = compare(dive)
    praise = (
        [_sentence(" and ".join(gain.words for gain in better[: 1 + (not worse)]))]
        if better
        else []
    )
    if not worse:
        return " ".join((*praise, "No fault stands out."))
    found, worst = {_case(loss, dive): loss for loss in worse}, worse[0]
    cause = next(
        (found[name] for name in CAUSES.get(_case(worst, dive), ()) if name in found), None
    )
    told = [cause, worst] if cause else [worst]
    said = ", so ".join(loss.words for loss in told)
    if told[0].fault == "lean" and math.isfinite(distance_m := dive.seen.distance_m):
        said += f", and {distance_m:.1f} m from the board"
    others = [loss.words for loss in worse if loss not in told][:MOST_OTHER_FAULTS]
    also = [_sentence(f"also {' and '.join(others)}")] * bool(others)
    return " ".join((*praise, _sentence(said), _correction(_case(told[0], dive), dive), *also))
