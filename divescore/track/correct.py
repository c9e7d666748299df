"""Checks the finder's arc against the body that was seen along it."""

from dataclasses import replace

import numpy as np

from divescore.anatomy import Phase, Point
from divescore.find import Arc, Proposal
from divescore.find.flights import SINKING_S
from divescore.network import PoseModel
from divescore.network.poses import Poses
from divescore.track.body import Track
from divescore.track.clock import timed
from divescore.track.crops import look
from divescore.track.spin import STEP_S

ON_ARC_M = 0.4  # further from the parabola than this, the diver is standing or swimming
OFF_ARC_M = 0.9  # this far from the middle of its crop, a body is partly out of it
FEWEST_SIGHTS = 8  # in the air; fewer suit any speed


def flight_of(poses: Poses) -> slice:
    """The likeliest stretch in the air. Two sights of the board or the water in a row end one."""
    aground = poses.phase[:, Phase.BOARD] + poses.phase[:, Phase.ENTRY :].sum(1) > 0.5
    stretches = np.cumsum(aground & np.roll(aground, 1))
    aloft = poses.phase[:, Phase.FLIGHT]
    best = np.flatnonzero((stretches == np.bincount(stretches, aloft).argmax()) & (aloft > 0.5))
    return slice(best[0], best[-1] + 1) if len(best) else slice(0)


def corrected(proposal: Proposal, track: Track, pose: PoseModel) -> Arc | None:
    """The arc that the body was seen to follow, unless the proposal's is as good."""
    times_s, poses, arc = track.times_s[track.fresh], track.poses[track.fresh], proposal.arc
    if len(times_s[flight_of(poses)]) < FEWEST_SIGHTS:
        return None
    if arc.slowdown > 1:
        times_s, poses = _survey(proposal, pose, track)
    flight = flight_of(poses)
    times_s, poses = times_s[flight], poses[flight]
    weights = poses.phase[:, Phase.FLIGHT] * poses.confidence[:, Point.CENTRE] + 1e-3
    seen = timed(arc, times_s, poses.points[:, Point.CENTRE], weights, track.px_per_m)
    entered = arc.entered or bool(track.wet.max() > 0.5)
    seen = replace(seen, end_s=seen.end_s + SINKING_S, entered=entered)
    late_s = [each.playback.between(times_s[0], times_s) for each in (arc, seen)]
    moved_m, missed_m = (
        np.hypot(*(places - seen.at(times_s)).T) / track.px_per_m
        for places in (arc.at(times_s), poses.points[:, Point.CENTRE])
    )
    mistimed = np.ptp(late_s[0] - late_s[1]) > 2 * STEP_S
    # Centres that lie on no one path have been taken from two people.
    misplaced = moved_m.max() > OFF_ARC_M and np.percentile(missed_m, 90) < ON_ARC_M
    return seen if (mistimed or misplaced) and seen.px_per_m > 0 else None


def _survey(proposal: Proposal, pose: PoseModel, track: Track) -> tuple[np.ndarray, Poses]:
    """A slow flight, with more sights of its ends: close enough together to keep up with a
    diver for whom real time has resumed."""
    px_per_m, steps = track.px_per_m, np.flatnonzero(track.fresh)
    times_s, poses = track.times_s[steps], track.poses[steps]
    off_m = np.hypot(*(poses.points[:, Point.CENTRE] - track.centre(steps)).T) / px_per_m
    astray = (poses.phase[:, Phase.FLIGHT] < 0.5) | (off_m > ON_ARC_M / 2)
    shown_s = np.array([frame.time_s for frame in proposal.frames])
    shown_s = shown_s[np.unique(shown_s // (2 * STEP_S), True)[1]]
    flight = flight_of(poses)
    gaps = times_s.searchsorted(shown_s).clip(1, len(times_s) - 1)
    wanted = (astray[gaps] | astray[gaps - 1]) & (gaps >= flight.start) & (gaps <= flight.stop)
    more_s = shown_s[
        wanted & (shown_s > times_s[gaps - 1] + STEP_S) & (shown_s < times_s[gaps] - STEP_S)
    ]
    if len(more_s):
        centres = [np.interp(more_s, times_s, part) for part in poses.points[:, Point.CENTRE].T]
        more = look(proposal, pose, more_s, np.transpose(centres), px_per_m)
        times_s, order = np.unique(np.r_[times_s, more_s], True)
        poses = Poses.join([poses, more])[order]
    return times_s, poses
