"""Whether a dive shows enough of itself, and is of a kind, to be judged."""

import numpy as np

from divescore.analyse.refusals import Refusal
from divescore.anatomy import Phase, fall_m
from divescore.find import Proposal
from divescore.network.poses import circular_mean
from divescore.network.reading import TABLE, Kind, Reading
from divescore.track.body import Track
from divescore.track.spin import STEP_S

CURLED_DEG = 100.0  # no one is this far into a shape while still on the board
# A broadcast may cut to the side view only once the diver has left the platform. The dive can
# still be judged if little has been missed: the fall so far, and the time that is left.
MOST_MISSED_M, LEAST_LEFT_S = 0.8, 0.85
SMALLEST_PX_PER_M = 17.0  # a diver 29 px tall in the 640 px picture; the limbs blur away below it
LIKELY_PAIR = 0.66  # over the whole flight; a single diver on rough video reaches 0.6
# How side-on the body is, from -1 (chest or back to the camera) to 1. A body that is only
# doubtful counts as head-on when it also travels less across the picture than any dive does.
HEAD_ON, DOUBTFUL_VIEW, LEAST_ACROSS_M = -0.25, 0.3, 0.35
LINE_UP_RISE_M = 0.035  # a line-up falls from the board, where the weakest dive jumps
FURTHEST_OUT_M = 4.5  # a running take-off from 10 m lands about 3 m out

_PLAIN = np.array([d.half_somersaults == 1 and not (d.armstand or d.half_twists) for d, _ in TABLE])


def ends_in_air(proposal: Proposal, track: Track, reading: Reading) -> bool:
    """Whether the shot is over while a body is still plainly flying."""
    airborne = track.poses.phase[-10:, Phase.FLIGHT].mean()
    wet = track.wet[max(int(reading.entry) - 1, 0) :].max()
    return bool(not proposal.arc.entered and wet < 0.3 and airborne > 0.5)


def _begins_curled(track: Track, reading: Reading) -> bool:
    return bool(track.poses.flexion_deg[:2, 0].min() > CURLED_DEG and reading.takeoff < 2)


def joined_late(proposal: Proposal, track: Track, reading: Reading) -> bool:
    """Whether the film cuts to this view just after the take-off."""
    return (
        _begins_curled(track, reading)
        and proposal.follows_cut
        and fall_m(-track.apex_step * STEP_S) < MOST_MISSED_M
        and reading.entry * STEP_S > LEAST_LEFT_S
    )


def refusal_of(track: Track, reading: Reading, late: bool) -> Refusal | None:
    steps = np.arange(len(track.times_s))
    flying = reading.flying(len(steps))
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
        (across_m > FURTHEST_OUT_M, Refusal.TOO_FAR_OUT),
    )
    return next((refusal for failed, refusal in checks if failed), None)
