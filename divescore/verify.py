"""Decides whether a followed arc is a dive, and whether it can be judged."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import G, Phase, Point
from divescore.find import Sighting
from divescore.follow import Track
from divescore.follow.spin import STEP_S
from divescore.network.model import Reading
from divescore.network.poses import circular_mean
from divescore.network.temporal import TABLE, Kind
from divescore.rows import Status

LEAST_SURENESS = 0.4
LEAST_WET = 0.3  # a gymnast's dismount flies like a dive, but no frame of it shows an entry
CERTAIN = 0.9  # either the finder or the temporal heads, this sure, may carry the decision alone
GOOD_ARC = 0.75  # the finder's confidence at which a flight may disobey gravity, as edits do
CURLED_DEG = 100.0  # no one is this far into a shape while still on the board
SMALLEST_PX_PER_M = 17.0  # a diver 29 px tall in the 640 px picture; the limbs blur away below it
LIKELY_PAIR = 0.7  # over the whole flight; single divers seldom reach it in any one frame
# How side-on the body is, from -1 (chest or back to the camera) to 1. A body that is only
# doubtful counts as head-on when it also travels less across the picture than any dive does.
HEAD_ON, DOUBTFUL_VIEW, LEAST_ACROSS_M = -0.25, 0.3, 0.35
LINE_UP_RISE_M = 0.035  # a line-up falls from the board, where the weakest dive jumps
OFF_PARABOLA_M = 0.3  # real flights keep well within this; changes of playback speed do not
OFF_SLOW_PARABOLA_M = 0.13  # less for slow motion, since half a flight slowed can pass for it
OFF_ARC_M = 1.0  # a diver who is this far from the arc at its end has changed speed
SCALE_RATIOS = (0.55, 1.8)  # gravity's scale over the body's, when the clock runs true

_PLAIN = np.array([d.half_somersaults == 1 and not (d.armstand or d.half_twists) for d, _ in TABLE])


@dataclass(frozen=True)
class Refusal:
    status: Status
    reason: str


@dataclass(frozen=True)
class Verdict:
    sureness: float  # that this is a dive at all
    steady: bool  # whether the video's clock ran evenly through the flight
    refusal: Refusal | None


ENDS_IN_AIR = Refusal(
    Status.INCOMPLETE, "the video ends or cuts before the entry: film the splash too"
)
TAKE_OFF_UNSEEN = Refusal(
    Status.UNJUDGED, "the take-off is not shown: film from the board's tip on"
)
TOO_SMALL = Refusal(
    Status.UNJUDGED, "the diver is too small in the picture: move closer or zoom in"
)
TOO_HEAD_ON = Refusal(Status.UNJUDGED, "the view is too head-on: film from the side of the board")
JUMP = Refusal(Status.UNJUDGED, "a jump, which has no dive number or DD")
LINE_UP = Refusal(Status.UNJUDGED, "a line-up, which has no dive number or DD")
PAIR = Refusal(Status.UNJUDGED, "a synchronised pair, which divescore does not judge")


def _steady(sighting: Sighting, track: Track, flying: np.ndarray) -> bool:
    last = np.flatnonzero(flying)[-1]
    if (
        np.hypot(*(sighting.arc.at(track.times_s[last]) - track.centre(last)))
        > OFF_ARC_M * track.px_per_m
    ):
        return False
    steps = np.flatnonzero(flying & track.fresh)
    off_px = np.hypot(*(track.poses.points[steps, Point.CENTRE] - track.centre(steps)).T)
    ratio = 2 * track.path[0, 1] / (G * STEP_S**2) / track.px_per_m
    allowed_m = OFF_PARABOLA_M if sighting.arc.slowdown == 1 else OFF_SLOW_PARABOLA_M
    on_parabola = len(steps) > 0 and np.percentile(off_px, 80) < allowed_m * track.px_per_m
    return bool(on_parabola and SCALE_RATIOS[0] < ratio < SCALE_RATIOS[1])


def _refusal(track: Track, reading: Reading, flying: np.ndarray) -> Refusal | None:
    steps = np.arange(len(track.times_s))
    # A twisting diver is square to the board at both ends of the flight, so look only there.
    ends = (np.abs(steps - reading.takeoff + 1) < 3) | (np.abs(steps - reading.entry + 2) < 3)
    side_on = np.average(
        circular_mean(track.poses.facing, 2).real, weights=ends * track.present + 1e-9
    )
    rise_m = G / 2 * (max(track.apex_step - reading.takeoff, 0) * STEP_S) ** 2
    begins_curled = track.poses.flexion_deg[:2, 0].min() > CURLED_DEG and reading.takeoff < 2
    across_m = abs(track.centre(reading.entry) - track.centre(reading.takeoff))[0] / track.px_per_m
    checks = (
        (track.px_per_m < SMALLEST_PX_PER_M, TOO_SMALL),
        (np.average(track.poses.pair, weights=flying + 1e-9) > LIKELY_PAIR, PAIR),
        (side_on < (DOUBTFUL_VIEW if across_m < LEAST_ACROSS_M else HEAD_ON), TOO_HEAD_ON),
        (reading.kind[: Kind.NO_ENTRY].argmax() == Kind.TAKE_OFF_UNSEEN, TAKE_OFF_UNSEEN),
        (begins_curled, TAKE_OFF_UNSEEN),
        (reading.kind[Kind.JUMP] > reading.kind[Kind.DIVE], JUMP),
        (reading.table @ _PLAIN > 0.5 and rise_m < LINE_UP_RISE_M, LINE_UP),
    )
    return next((refusal for failed, refusal in checks if failed), None)


def verify(sighting: Sighting, track: Track, reading: Reading) -> Verdict | None:
    """None if it is no dive."""
    arc, phase = sighting.arc, track.poses.phase
    steps = np.arange(len(phase))
    flying = (steps > reading.takeoff) & (steps < reading.entry)
    sureness = 1 - float(reading.kind[Kind.NO_ENTRY])
    if track.wet[steps > reading.entry - 2].max() < LEAST_WET:
        airborne = not arc.entered and phase[-10:, Phase.FLIGHT].mean() > 0.5
        unfinished = airborne and (sureness >= LEAST_SURENESS or arc.confidence >= CERTAIN)
        return Verdict(0.0, False, ENDS_IN_AIR) if unfinished else None
    if flying.sum() < 5:
        return None
    steady = _steady(sighting, track, flying)
    believed = sureness >= LEAST_SURENESS and (steady or arc.confidence >= GOOD_ARC)
    if not believed and max(arc.confidence, sureness) < CERTAIN:
        return None
    return Verdict(sureness * arc.confidence, steady, _refusal(track, reading, flying))
