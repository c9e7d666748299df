"""One proposed dive's way through the network: track, verify, measure and describe."""

import numpy as np

from divescore.analyse.analysis import Analysis, Evidence, Geometry
from divescore.analyse.appearance import cut_pictures, describe
from divescore.analyse.judgeable import ends_in_air, joined_late, refusal_of
from divescore.analyse.line import line_deg
from divescore.analyse.measure import measure
from divescore.analyse.refusals import Refusal
from divescore.analyse.verify import signs_of
from divescore.find import Proposal
from divescore.network import Model
from divescore.network.reading import Kind, Reading
from divescore.track.body import Track
from divescore.track.clock import is_steady
from divescore.track.crops import nearest_frames
from divescore.track.follow import track_diver
from divescore.track.limbs import limbs_of
from divescore.track.signals import signals
from divescore.track.splash import follow_splash


def _geometry(proposal: Proposal, track: Track, reading: Reading) -> Geometry:
    frames, flying = proposal.frames, reading.flying(len(track.times_s))
    return Geometry(
        track,
        reading.takeoff,
        reading.entry,
        follow_splash(proposal, track, reading.entry),
        limbs_of(track).aspect,
        proposal.arc.slowdown,
        bool(flying.any()) and is_steady(proposal, track, flying),
        joined_late(proposal, track, reading),
        np.array(frames[0].pixels.shape[1::-1]),
        np.array([frame.time_s for frame in frames]),
        np.array([frame.to_scene for frame in frames]),
    )


def analyse_dive(proposal: Proposal, model: Model, verified: bool = False) -> Analysis | None:
    """None if the proposal turns out not to be a dive. If it is `verified`, a person saw one."""
    followed = track_diver(proposal, model.pose)
    if followed is None:
        return None
    proposal, track = followed
    reading = model.temporal(signals(track))
    geometry = _geometry(proposal, track, reading)
    signs = signs_of(proposal, track, reading, geometry.steady, model.pose)
    unfinished = ends_in_air(proposal, track, reading)
    # With no entry to verify, there is only the flight to go by.
    flight = max(proposal.arc.confidence, 1 - reading.kind[Kind.NO_ENTRY])
    confidence = float(flight if unfinished else model.verifier(signs))
    if confidence < 0.5 and not verified:
        return None
    refusal = (
        Refusal.ENDS_IN_AIR if unfinished else refusal_of(track, reading, geometry.joined_late)
    )
    evidence = None
    if verified or not refusal:
        appearance, scene = describe(model, cut_pictures(proposal.frames, geometry))
        measured, line = measure(geometry, reading, proposal.relit), line_deg(geometry)
        evidence = Evidence(reading.table, measured, line, appearance, scene, reading.embedding)
    contact = nearest_frames(proposal.frames, geometry.splash.times_s)[1]
    return Analysis(
        track.time_s(reading.takeoff),
        None if unfinished else track.time_s(reading.entry),
        contact.place_of(geometry.splash.water),
        track.px_per_m,
        confidence,
        refusal,
        evidence,
        geometry,
        signs,
    )


def failed(proposal: Proposal) -> Analysis:
    """What can be said of a proposal whose analysis raised an exception."""
    arc = proposal.arc
    return Analysis(arc.start_s, arc.end_s, arc.at(arc.end_s), arc.px_per_m, 0.0, Refusal.FAILED)
