"""Whether two flights can both be dives."""

from typing import Any

import numpy as np

from divescore.find.flights import EVEN_STRENGTH, SINKING_S, Flight
from divescore.find.shot import Shot

SAME_BODY = 0.9  # paths fewer body lengths apart than this follow parts of one body
IN_STEP_S = 0.2  # two divers who keep time within this are diving together
SEQUEL_S, SEQUEL_BODIES = 1.0, 1.8  # a splash or a rebound rises this soon and near to a landing


def _apart(one: Flight, other: Flight, shot: Shot, times_s: tuple[Any, Any]) -> np.ndarray:
    """Body lengths between one flight at the first of the times and the other at the second."""
    to_one = shot.carry(other.anchor_s, one.anchor_s)
    body_px = max(one.body_px, other.body_px * abs(to_one.gain))
    return abs(one.path.at(times_s[0]) - to_one(other.path.at(times_s[1]))) / body_px


def same_body(one: Flight, other: Flight, shot: Shot) -> bool:
    first, second = sorted((one, other), key=lambda flight: flight.start_s)
    shared_s = second.path.time_s[second.path.time_s <= first.end_s]
    if not len(shared_s):
        return False
    if np.median(_apart(first, second, shot, (shared_s, shared_s))) >= SAME_BODY:
        return False
    if min(one.strength, other.strength) < EVEN_STRENGTH or one.slowdown != other.slowdown:
        return True
    # Divers from two boards may pass close by, but each has their own blobs and their own apex.
    _, ours, theirs = np.intersect1d(one.path.time_s, other.path.time_s, return_indices=True)
    to_one = shot.carry(other.anchor_s, one.anchor_s)
    shared = abs(one.path.centre[ours] - to_one(other.path.centre[theirs])) < 1
    in_step = abs(one.playback.between(one.apex_s, other.apex_s)) < IN_STEP_S
    return bool(in_step or 2 * shared.sum() >= len(shared))


def rivals(one: Flight, other: Flight, shot: Shot) -> bool:
    """Whether two flights cannot both be dives: one body twice, a hurdle, or a splash."""
    first, second = sorted((one, other), key=lambda flight: flight.start_s)
    gap_s = max(each.playback.between(first.end_s, second.start_s) for each in (one, other))
    if min(gap_s, second.start_s - first.end_s) > SEQUEL_S:
        return False
    unlike = first.slowdown != second.slowdown
    if (unlike and (gap_s < 0 or min(one.slowdown, other.slowdown) < 1)) or same_body(
        one, other, shot
    ):
        return True
    if gap_s < -2 * SINKING_S:  # both in the air at once
        return False
    both_clear = min(first.strength, second.strength) > EVEN_STRENGTH
    landing = _apart(first, second, shot, (first.end_s, second.start_s))
    return bool(landing < (SAME_BODY if both_clear else SEQUEL_BODIES))
