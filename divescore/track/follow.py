"""From a proposed arc to the body in every frame between the board and the water."""

from dataclasses import replace

import numpy as np

from divescore.anatomy import Phase, Point
from divescore.find import Proposal
from divescore.find.flights import SINKING_S
from divescore.network import PoseModel
from divescore.network.poses import Poses, circular_mean
from divescore.track.body import Track
from divescore.track.clock import timed_splash
from divescore.track.correct import ON_ARC_M, corrected, flight_of
from divescore.track.crops import cut_crops, look, nearest_frames
from divescore.track.spin import STEP_S

PROBES = 4  # crops that check for a diver and set the zoom
LEAST_PRESENCE = 0.3  # below this the arc is spray, a ball or glare, and not worth following
ZOOM_TOLERANCE = 0.25  # the body branch reads a body this far off its size well
LEAD_STEPS, TAIL_STEPS = 6, 4  # beyond the arc's ends: the press, and the body going in
EARLIER_ROUNDS, LATER_ROUNDS = 4, 8  # when the board or the water has still not been seen
PASSES = 3  # over a flight, when each finds that the one before had the wrong speed or path
HOLD_STEPS = 3  # the crop stops short of either end, where the diver is off the parabola
HELD_DEG = 110.0  # of hip flexion: a closed tuck or pike does not twist, and turns steadily


def needless(poses: Poses) -> np.ndarray:
    """(T - 1,) whether the frame between each two of these would add nothing to them."""
    held = (poses.flexion_deg[:, 0] > HELD_DEG) & (poses.phase[:, Phase.FLIGHT] > 0.8)
    held &= np.abs(circular_mean(poses.torso)) > 0.7
    return held[:-1] & held[1:]


def _probe(proposal: Proposal, pose: PoseModel) -> float | None:
    """Scene pixels a metre by the body's size, or None if no diver is on the arc."""
    arc = proposal.arc
    real_s = np.linspace(0, arc.playback.between(arc.start_s, arc.end_s), 2 * PROBES + 1)[1::2]
    frames = nearest_frames(proposal.frames, arc.playback.after(arc.start_s, real_s))
    centres = arc.at(np.array([frame.time_s for frame in frames]))
    px_per_m = arc.px_per_m
    for _ in range(3):
        poses = pose(cut_crops(proposal, frames, centres, px_per_m))
        present = poses.phase[:, Phase.BOARD : Phase.ENTRY].sum(1)
        # At some speed or other, anyone who walks or hops follows a parabola.
        seen = present if arc.slowdown == 1 else poses.phase[:, Phase.FLIGHT]
        if seen.mean() < LEAST_PRESENCE:
            return None
        zoom = np.average(poses.zoom, weights=present)
        px_per_m *= float(np.exp(zoom))
        if abs(zoom) < ZOOM_TOLERANCE:
            break
    return px_per_m


def _fit_path(poses: Poses, guess: np.ndarray, steps: np.ndarray, px_per_m: float) -> np.ndarray:
    """A parabola through the centres seen in flight at `steps`, leaning on the finder's `guess`."""
    seen = poses.points[:, Point.CENTRE]
    confidence = poses.phase[:, Phase.FLIGHT] * poses.confidence[:, Point.CENTRE]
    fitted = guess
    for _ in range(3):
        weights = confidence / (1 + (np.hypot(*(seen - fitted).T) / (0.2 * px_per_m)) ** 2)
        weights = np.sqrt(np.r_[weights, np.full(len(steps), 0.01)])
        path = np.polyfit(np.r_[steps, steps], np.r_[seen, guess], 2, w=weights)
        fitted = np.polyval(path, steps[:, None])
    return path if path[0, 1] > 0 else np.polyfit(steps, guess, 2)


def track_diver(proposal: Proposal, pose: PoseModel) -> tuple[Proposal, Track] | None:
    """The proposal with its speed corrected, and its track. None if there is no diver."""
    px_per_m = _probe(proposal, pose)
    if px_per_m is None:
        return None
    track = _track(proposal, pose, px_per_m)
    for _ in range(PASSES - 1):
        arc = corrected(proposal, track, pose)
        if arc is None:
            break
        if proposal.arc.slowdown < 1 <= arc.slowdown:
            return None  # the finder weighs the same flight in real time too
        proposal = proposal.about(arc)
        track = _track(proposal, pose, track.px_per_m)
    flight = flight_of(track.poses)
    last = max(flight.stop - 1, 0)
    # Slow motion may end so near the water that the flight does not show it.
    from_s = track.time_s(last - TAIL_STEPS * (proposal.arc.slowdown > 1))
    was, proposal = proposal, timed_splash(proposal, from_s, track.centre(last), track.px_per_m)
    if proposal.arc.section_s[1] < min(was.arc.section_s[1], track.times_s[-1]):
        track = _track(proposal, pose, track.px_per_m)
    return replace(proposal, wider=()), track


def _airborne(poses: Poses, believed: np.ndarray | bool = True) -> bool:
    return bool((poses.phase[:, Phase.FLIGHT] * believed).mean() > 0.5)


def _wet(poses: Poses) -> bool:
    return bool(poses.phase[:, Phase.ENTRY :].sum(1).max() > 0.8)


def _track(proposal: Proposal, pose: PoseModel, px_per_m: float) -> Track:
    """Looks at the whole flight, further than the arc if need be."""
    arc, playback = proposal.arc, proposal.arc.playback
    origin_s = nearest_frames(proposal.frames, np.array([arc.start_s]))[0].time_s

    def time_s(steps: np.ndarray) -> np.ndarray:
        return playback.after(origin_s, STEP_S * steps)

    def on_arc(steps: np.ndarray) -> np.ndarray:
        return arc.at(time_s(steps))

    def watch(steps: np.ndarray, centres: np.ndarray) -> Poses:
        return look(proposal, pose, time_s(steps), centres, px_per_m)

    # The finder ends a slow arc at contact, and a real-time one when the body is well in.
    sunk_s = playback.after(arc.end_s - SINKING_S, SINKING_S)
    ends_s = np.array([proposal.frames[0].time_s, sunk_s, proposal.frames[-1].time_s])
    earliest, end, latest = (
        round(real_s / STEP_S) for real_s in playback.between(origin_s, ends_s)
    )
    steps = np.arange(max(-LEAD_STEPS, earliest), min(end + TAIL_STEPS, latest) + 1)
    centres = on_arc(steps.clip(HOLD_STEPS - LEAD_STEPS, end + 1))
    poses = watch(steps[::2], centres[::2])
    skipped = steps[1::2][np.flatnonzero(needless(poses))]
    between = np.setdiff1d(steps[1::2], skipped)
    if len(between):
        poses = Poses.join([poses, watch(between, centres[between - steps[0]])])
    seen = np.r_[steps[::2], between]
    poses = poses[np.argsort(seen)[np.isin(steps, seen).cumsum() - 1]]
    for _ in range(EARLIER_ROUNDS):
        path = _fit_path(poses, on_arc(steps), steps, px_per_m)
        off_px = np.hypot(*(poses.points[:3, Point.CENTRE] - np.polyval(path, steps[:3, None])).T)
        leaning = circular_mean(poses.torso[:3], 2).real < 0  # nearer level than upright
        if steps[0] <= earliest or not _airborne(
            poses[:3], leaning | (off_px < ON_ARC_M * px_per_m)
        ):
            break
        more = np.arange(max(steps[0] - LEAD_STEPS, earliest), steps[0])
        centres = np.polyval(path, more.clip(more[0] + HOLD_STEPS)[:, None])
        poses = Poses.join([watch(more, centres), poses])
        steps = np.r_[more, steps]
    # A diver still in the air is chased by sight, since the playback speed may have changed.
    for _ in range(LATER_ROUNDS):
        if steps[-1] >= latest or not _airborne(poses[-3:]) or _wet(poses[-8:]):
            break
        more = np.arange(steps[-1] + 1, min(steps[-1] + TAIL_STEPS, latest) + 1)
        recent = poses.points[-5:, Point.CENTRE]
        velocity = np.median(np.diff(recent[::2], axis=0), 0) / 2 if len(recent) > 2 else 0
        ahead = np.median(recent[-3:], 0) + np.outer(more - steps[-1] + 1, np.ones(2)) * velocity
        poses, steps = Poses.join([poses, watch(more, ahead)]), np.r_[steps, more]

    times_s = time_s(steps)
    shown = nearest_frames(proposal.frames, time_s(steps - np.isin(steps, skipped)))
    shown_s = np.array([frame.time_s for frame in shown])
    steps = playback.between(times_s[0], shown_s) / STEP_S
    path = _fit_path(poses, arc.at(shown_s), steps, px_per_m)
    in_flight = poses.phase[:, Phase.FLIGHT] + 1e-6
    px_per_m *= float(np.exp(np.average(poses.zoom, weights=in_flight)))
    fresh = np.abs(steps - np.arange(len(steps))) < 0.55
    height, width = shown[0].pixels.shape[:2]
    return Track(times_s, fresh, poses, path, px_per_m, width / height)
