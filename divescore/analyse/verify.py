"""Decides whether a followed arc is a dive, and whether it can be judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from divescore.analyse.refusals import Refusal
from divescore.anatomy import Phase, fall_m
from divescore.find import Proposal
from divescore.network import PoseModel
from divescore.network.poses import circular_mean
from divescore.network.reading import TABLE, Kind, Reading
from divescore.track.body import Track
from divescore.track.clock import is_steady
from divescore.track.spin import STEP_S
from divescore.track.splash import aftermath

LEAST_CONFIDENCE = 0.4
LEAST_WET = 0.3  # a gymnast's dismount flies like a dive, but no frame of it shows an entry
SWIMMING = 0.25  # a body that is in the water for this share of its flight never left it
CERTAIN = 0.9
# Votes for a dive from the finder, the temporal heads, a sight of the entry, a steady fall, and a
# splash afterwards; and against, from a body still there. No one or two of them can be relied on.
VOTES, ENOUGH_VOTES = np.array([4, 2, 2, 1, 3, -3]), 5.5
GOOD_ARC = 0.6  # the finder's confidence, under which a partial flight may be a swimmer
CURLED_DEG = 100.0  # no one is this far into a shape while still on the board
# A broadcast may cut to the side view only once the diver has left the platform. The dive can
# still be judged if little has been missed: the fall so far, and the time that is left.
MOST_MISSED_M, LEAST_LEFT_S = 0.8, 0.85
SMALLEST_PX_PER_M = 17.0  # a diver 29 px tall in the 640 px picture; the limbs blur away below it
LIKELY_PAIR = 0.7  # over the whole flight; single divers seldom reach it in any one frame
# How side-on the body is, from -1 (chest or back to the camera) to 1. A body that is only
# doubtful counts as head-on when it also travels less across the picture than any dive does.
HEAD_ON, DOUBTFUL_VIEW, LEAST_ACROSS_M = -0.25, 0.3, 0.35
LINE_UP_RISE_M = 0.035  # a line-up falls from the board, where the weakest dive jumps

_PLAIN = np.array([d.half_somersaults == 1 and not (d.armstand or d.half_twists) for d, _ in TABLE])


@dataclass(frozen=True)
class Verdict:
    confidence: float  # that this is a dive at all
    steady: bool  # whether the video's clock ran evenly through the flight
    refusal: Refusal | None = None
    joined_late: bool = False  # the film cuts to this view just after the take-off


def _begins_curled(track: Track, reading: Reading) -> bool:
    return bool(track.poses.flexion_deg[:2, 0].min() > CURLED_DEG and reading.takeoff < 2)


def _joined_late(proposal: Proposal, track: Track, reading: Reading) -> bool:
    return (
        _begins_curled(track, reading)
        and proposal.follows_cut
        and fall_m(-track.apex_step * STEP_S) < MOST_MISSED_M
        and reading.entry * STEP_S > LEAST_LEFT_S
    )


def _refusal(track: Track, reading: Reading, flying: np.ndarray, late: bool) -> Refusal | None:
    steps = np.arange(len(track.times_s))
    # A twisting diver is square to the board at both ends of the flight, so look only there.
    ends = (np.abs(steps - reading.takeoff + 1) < 3) | (np.abs(steps - reading.entry + 2) < 3)
    side_on = np.average(
        circular_mean(track.poses.facing, 2).real, weights=ends * track.present + 1e-9
    )
    rise_m = fall_m((track.apex_step - reading.takeoff) * STEP_S)
    across_m = abs(track.centre(reading.entry) - track.centre(reading.takeoff))[0] / track.px_per_m
    checks = (
        (track.px_per_m < SMALLEST_PX_PER_M, Refusal.TOO_SMALL),
        (np.average(track.poses.pair, weights=flying + 1e-9) > LIKELY_PAIR, Refusal.PAIR),
        (side_on < (DOUBTFUL_VIEW if across_m < LEAST_ACROSS_M else HEAD_ON), Refusal.TOO_HEAD_ON),
        (reading.kind[: Kind.NO_ENTRY].argmax() == Kind.TAKE_OFF_UNSEEN, Refusal.TAKE_OFF_UNSEEN),
        (_begins_curled(track, reading) and not late, Refusal.TAKE_OFF_UNSEEN),
        (reading.kind[Kind.JUMP] > reading.kind[Kind.DIVE], Refusal.JUMP),
        (reading.table @ _PLAIN > 0.5 and rise_m < LINE_UP_RISE_M, Refusal.LINE_UP),
    )
    return next((refusal for failed, refusal in checks if failed), None)


def _believed(signs: Sequence[float], afterwards: np.ndarray | None) -> bool:
    wet = signs[2]
    splash, body = wet / 2, 0.0
    if afterwards is not None:
        splash, body = afterwards[Phase.ENTRY :].sum(), afterwards[Phase.BOARD : Phase.ENTRY].sum()
    return bool(max(wet, splash) >= LEAST_WET and VOTES @ (*signs, splash, body) >= ENOUGH_VOTES)


def verify(proposal: Proposal, track: Track, reading: Reading, pose: PoseModel) -> Verdict | None:
    """None if it is no dive."""
    arc, phase = proposal.arc, track.poses.phase
    steps = np.arange(len(phase))
    flying = (steps > reading.takeoff) & (steps < reading.entry)
    confidence = 1 - float(reading.kind[Kind.NO_ENTRY])
    wet = float(track.wet[steps > reading.entry - 2].max())
    if wet < LEAST_WET and not arc.entered:
        airborne = phase[-10:, Phase.FLIGHT].mean() > 0.5
        unfinished = airborne and (confidence >= LEAST_CONFIDENCE or arc.confidence >= CERTAIN)
        return Verdict(0.0, False, Refusal.ENDS_IN_AIR) if unfinished else None
    if flying.sum() < 5 or track.wet[flying].mean() > SWIMMING:
        return None
    steady = is_steady(proposal, track, flying)
    signs = (arc.confidence, confidence, wet, steady)
    if min(signs) < CERTAIN and not _believed(
        signs, aftermath(proposal, track, reading.entry, pose)
    ):
        return None
    late = _joined_late(proposal, track, reading)
    refusal = _refusal(track, reading, flying, late)
    if (
        refusal in (Refusal.TAKE_OFF_UNSEEN, Refusal.JUMP)
        and arc.confidence < GOOD_ARC
        and not steady
    ):
        return None
    return Verdict(confidence * arc.confidence, steady, refusal, late)
