"""From a proposed arc to the body in every frame between the board and the water."""

from dataclasses import replace

import numpy as np

from divescore.anatomy import Phase, Point
from divescore.find import Proposal
from divescore.find.flights import SINKING_S, SLOWDOWNS
from divescore.network import PoseModel
from divescore.network.poses import Poses, circular_mean
from divescore.track.body import Track
from divescore.track.crops import cut_crops, nearest_frames, to_scene
from divescore.track.spin import STEP_S

PROBES = 4  # crops that check for a diver and set the zoom
LEAST_PRESENCE = 0.3  # below this the arc is spray, a ball or glare, and not worth following
ZOOM_TOLERANCE = 0.25  # the body branch reads a body this far off its size well
SLOW_MOTION = 1.7  # a smaller mismatch of size and gravity is perspective or error
LEAD_STEPS, TAIL_STEPS = 6, 4  # beyond the arc's ends: the press, and the body going in
EARLIER_ROUNDS, LATER_ROUNDS = 4, 8  # when the board or the water has still not been seen
ON_ARC_M = 0.4  # further from the parabola than this, the diver is standing or swimming
LEAVING_M = 0.6  # from the middle of a crop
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
    frames = nearest_frames(
        proposal.frames, np.linspace(arc.start_s, arc.end_s, 2 * PROBES + 1)[1::2]
    )
    centres = arc.at(np.array([frame.time_s for frame in frames]))
    px_per_m = arc.px_per_m
    for _ in range(3):
        poses = pose(cut_crops(proposal, frames, centres, px_per_m))
        present = poses.phase[:, Phase.BOARD : Phase.ENTRY].sum(1)
        if present.mean() < LEAST_PRESENCE:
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


def _retimed(proposal: Proposal, px_per_m: float) -> Proposal:
    """The body's size is a better guide to slow motion than the finder had."""
    arc = proposal.arc
    slowdown = arc.slowdown * np.sqrt(px_per_m / arc.px_per_m)
    if arc.slowdown == 1 and slowdown < SLOW_MOTION:
        return proposal
    slowdown = min(SLOWDOWNS, key=lambda option: abs(np.log(option / slowdown)))
    return replace(proposal, arc=replace(arc, slowdown=slowdown))


def track_diver(proposal: Proposal, pose: PoseModel) -> tuple[Proposal, Track] | None:
    """The proposal with its speed corrected, and its track. None if there is no diver."""
    px_per_m = _probe(proposal, pose)
    if px_per_m is None:
        return None
    proposal = _retimed(proposal, px_per_m)
    return proposal, _track(proposal, pose, px_per_m)


def _airborne(poses: Poses, believed: np.ndarray | bool = True) -> bool:
    return bool((poses.phase[:, Phase.FLIGHT] * believed).mean() > 0.5)


def _wet(poses: Poses) -> bool:
    return bool(poses.phase[:, Phase.ENTRY :].sum(1).max() > 0.8)


def _track(proposal: Proposal, pose: PoseModel, px_per_m: float) -> Track:
    """Looks at the whole flight, further than the arc if need be."""
    arc, step_s = proposal.arc, STEP_S * proposal.arc.slowdown
    origin_s = nearest_frames(proposal.frames, np.array([arc.start_s]))[0].time_s
    earliest, latest = (round((proposal.frames[i].time_s - origin_s) / step_s) for i in (0, -1))

    def on_arc(steps: np.ndarray) -> np.ndarray:
        return arc.at(origin_s + step_s * steps)

    def watch(steps: np.ndarray, centres: np.ndarray) -> Poses:
        frames = nearest_frames(proposal.frames, origin_s + step_s * steps)
        _, firsts, copies = np.unique([frame.time_s for frame in frames], True, True)
        poses = pose(cut_crops(proposal, [frames[i] for i in firsts], centres[firsts], px_per_m))
        return replace(poses, points=to_scene(poses.points, centres[firsts], px_per_m))[copies]

    # The finder ends a slow arc at contact, and a real-time one when the body is well in.
    end = round((arc.end_s + SINKING_S * (arc.slowdown - 1) - origin_s) / step_s)
    steps = np.arange(max(-LEAD_STEPS, earliest), min(end + TAIL_STEPS, latest) + 1)
    centres = on_arc(steps.clip(HOLD_STEPS - LEAD_STEPS, end + 1))
    poses = watch(steps[::2], centres[::2])
    skipped = steps[1::2][np.flatnonzero(needless(poses))]
    between = np.setdiff1d(steps[1::2], skipped)
    if len(between):
        poses = Poses.join([poses, watch(between, centres[between - steps[0]])])
    seen = np.r_[steps[::2], between]
    poses = poses[np.argsort(seen)[np.isin(steps, seen).cumsum() - 1]]
    if arc.slowdown > 1:  # when slow motion ends in flight, the diver drops out of the arc's crops
        below_m = (poses.points[:, Point.CENTRE] - centres)[:, 1] / px_per_m
        leaving = (below_m > LEAVING_M) & (poses.phase[:, Phase.FLIGHT] > 0.8) & (steps > end)
        kept = np.r_[leaving, True].argmax() + 1
        poses, steps = poses[:kept], steps[:kept]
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

    times_s = origin_s + step_s * steps
    shown = nearest_frames(proposal.frames, times_s - step_s * np.isin(steps, skipped))
    shown_s = np.array([frame.time_s for frame in shown])
    steps = (shown_s - times_s[0]) / step_s
    path = _fit_path(poses, arc.at(shown_s), steps, px_per_m)
    in_flight = poses.phase[:, Phase.FLIGHT] + 1e-6
    px_per_m *= float(np.exp(np.average(poses.zoom, weights=in_flight)))
    fresh = np.abs(shown_s - times_s) < 0.55 * step_s
    height, width = shown[0].pixels.shape[:2]
    return Track(times_s, fresh, poses, path, px_per_m, width / height)
