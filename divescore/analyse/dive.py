"""One proposed dive's way through the network: track, verify, measure and describe."""

from dataclasses import replace

import numpy as np

from divescore.analyse.analysis import Analysis, Evidence, Geometry
from divescore.analyse.appearance import cut_pictures, describe
from divescore.analyse.measure import measure
from divescore.analyse.refusals import Refusal
from divescore.analyse.verify import Verdict, verify
from divescore.anatomy import Point
from divescore.find import Proposal
from divescore.network import Model
from divescore.network.reading import Reading
from divescore.track.body import Track
from divescore.track.crops import nearest_frames
from divescore.track.follow import track_diver
from divescore.track.lean import entry_line_deg
from divescore.track.signals import signals
from divescore.track.skeleton import fit_skeleton
from divescore.track.splash import follow_splash

LATE_ENTRY_STEPS = 11  # by when even a body from 1 m is wholly under
# An entry shows once this much is under, which takes fewer steps than this.
SEEN_UNDER_M, SLOW_STEPS = 0.3, 4


def read(track: Track, model: Model) -> Reading:
    """The temporal heads' reading. They expect a ballistic fall, and so mistime the entry when the
    video slows down: then it is timed from the depth at which it was first seen."""
    reading = model.temporal(signals(track))
    steps = np.arange(len(track.wet))
    seen = np.flatnonzero((track.wet > 0.5) & (steps > reading.entry - 2))
    if not len(seen):
        return reading
    down_m = track.poses.points[: seen[0] + 1, Point.CENTRE, 1] / track.px_per_m
    deepest_m = down_m[-2:].max()  # spray may hide the centre in that last frame
    contact = np.r_[0, np.flatnonzero(down_m[:-1] < deepest_m - SEEN_UNDER_M)][-1] + 0.5
    slow = SLOW_STEPS < seen[0] - contact < seen[0] / 2
    late = seen[0] > reading.entry + LATE_ENTRY_STEPS
    return (
        replace(reading, entry=contact) if late or (slow and contact < reading.entry) else reading
    )


def analyse_dive(proposal: Proposal, model: Model, verified: bool = False) -> Analysis | None:
    """None if the proposal turns out not to be a dive. If it is `verified`, a person saw one."""
    followed = track_diver(proposal, model.pose)
    if followed is None:
        return None
    proposal, track = followed
    reading = read(track, model)
    verdict = verify(proposal, track, reading, model.pose)
    if verdict is None and not verified:
        return None
    verdict = verdict or Verdict(0.0, True)
    splash, skeleton = follow_splash(proposal, track, reading.entry), fit_skeleton(track)
    frames = proposal.frames
    geometry = Geometry(
        track,
        reading.takeoff,
        reading.entry,
        splash,
        skeleton.aspect,
        proposal.arc.slowdown,
        np.array(frames[0].pixels.shape[1::-1]),
        np.array([frame.time_s for frame in frames]),
        np.array([frame.to_scene for frame in frames]),
    )
    evidence = None
    if verified or not verdict.refusal:
        evidence = Evidence(
            reading.table,
            measure(track, skeleton, splash, reading, verdict),
            entry_line_deg(track, skeleton, splash, reading.entry),
            *describe(model, cut_pictures(frames, geometry)),
            reading.embedding,
        )
    return Analysis(
        track.time_s(reading.takeoff),
        None if verdict.refusal is Refusal.ENDS_IN_AIR else track.time_s(reading.entry),
        nearest_frames(frames, splash.times_s)[1].place_of(splash.water),
        track.px_per_m,
        verdict.confidence,
        verdict.refusal,
        evidence,
        geometry,
    )


def failed(proposal: Proposal) -> Analysis:
    """What can be said of a proposal whose analysis raised an exception."""
    arc = proposal.arc
    return Analysis(arc.start_s, arc.end_s, arc.at(arc.end_s), arc.px_per_m, 0.0, Refusal.FAILED)
