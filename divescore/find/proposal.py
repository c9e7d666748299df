"""What the finder hands on: a diver's arc, with the frames around it held steady."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from divescore.find.camera import Similarity, View
from divescore.find.exposure import relight
from divescore.find.flights import Flight, entered, entry_s, take_off_s
from divescore.find.playback import Playback
from divescore.find.registration import register
from divescore.find.shot import TICK_S, Shot
from divescore.video import Frame

BEFORE_S, AFTER_S = 0.9, 1.3  # real seconds around the flight: the press, and the whole splash
SPARE_S = 3.0  # of video: the flight may go on at a speed that only the tracker makes out
PLAIN_LEVELS = 8  # from one frame to the next; a camera's own exposure moves more slowly
JOLT_PX = 4.0  # a camera whose steps change by less is interpolated to within half a pixel


@dataclass(frozen=True, eq=False)
class RegisteredFrame:
    """A frame, and the (2, 3) similarity from its pixels to the scene's."""

    time_s: float
    pixels: np.ndarray
    to_scene: np.ndarray

    def place_of(self, place: np.ndarray) -> np.ndarray:
        """Where a (2,) place in the scene lies in this frame."""
        return np.linalg.solve(self.to_scene[:, :2], place - self.to_scene[:, 2])


@dataclass(frozen=True)
class Arc:
    """The path of a diver's centre, in scene pixels with y down. Times are the file's."""

    start_s: float
    end_s: float
    px_per_m: float  # from gravity; perspective can put it off by half
    slowdown: float  # seconds of video to a real second
    confidence: float
    entered: bool  # False when the shot ends with the diver in the air
    body_px: float
    position: tuple[float, float]  # at start_s
    velocity: tuple[float, float]  # at start_s, in a real second
    acceleration: tuple[float, float]
    section_s: tuple[float, float] = (-math.inf, math.inf)  # outside it, the video is in real time

    @property
    def playback(self) -> Playback:
        return Playback(self.slowdown, *self.section_s)

    def at(self, time_s: float | np.ndarray) -> np.ndarray:
        """(..., 2) the centre's x and y, extrapolated outside the flight."""
        t = self.playback.between(self.start_s, np.asarray(time_s, float)[..., None])
        return self.position + t * self.velocity + t * t / 2 * self.acceleration


@dataclass(frozen=True, eq=False)
class Proposal:
    """A proposed dive. The scene's pixels are those of the frame nearest the arc's middle."""

    arc: Arc
    frames: tuple[RegisteredFrame, ...]
    follows_cut: bool = False  # the frames begin where the film cuts from another view
    wider: tuple[RegisteredFrame, ...] = ()  # `frames` and more, in case the arc is mistimed
    relit: bool = False  # the light changed plainly, and the frames have been evened out

    def about(self, arc: Arc) -> Proposal:
        """The same scene, with the frames that a corrected arc needs."""
        from_s, to_s = arc.playback.after(np.array([arc.start_s, arc.end_s]), (-BEFORE_S, AFTER_S))
        frames = tuple(f for f in self.wider or self.frames if from_s <= f.time_s <= to_s)
        return replace(self, arc=arc, frames=frames)


def propose(flight: Flight, confidence: float, shot: Shot) -> Proposal:
    """Gather a flight's frames from its shot."""
    start_s, end_s = take_off_s(flight, shot), entry_s(flight, shot)
    playback = flight.playback
    from_s, to_s = playback.after(start_s, -BEFORE_S), playback.after(end_s, AFTER_S)
    spare_s = min(from_s, start_s - SPARE_S), max(to_s, end_s + SPARE_S)
    frames = [frame for frame in shot.frames if spare_s[0] <= frame.time_s <= spare_s[1]]
    poses = _poses(frames, shot, flight.anchor_s, (from_s, to_s))
    middle_s = (start_s + end_s) / 2
    middle = min(range(len(frames)), key=lambda index: abs(frames[index].time_s - middle_s))
    filmed = frames
    if shot.light_changes(from_s, to_s):
        frames = _evenly_lit(frames, [pose @ shot.to_frame.inverse() for pose in poses], middle)
    mended = [
        sum(cv2.mean(after.pixels[::8])) - sum(cv2.mean(before.pixels[::8]))
        for before, after in zip(filmed, frames, strict=True)
        if frames is not filmed and start_s <= before.time_s <= playback.after(end_s, AFTER_S / 2)
    ]
    relit = bool(abs(np.diff(mended)).max(initial=0) > 3 * PLAIN_LEVELS)
    to_scene = shot.to_frame @ poses[middle].inverse()
    registered = tuple(
        RegisteredFrame(
            frame.time_s, frame.pixels, (to_scene @ pose @ shot.to_frame.inverse()).matrix()
        )
        for frame, pose in zip(frames, poses, strict=True)
    )
    path, gain = flight.path, to_scene.gain
    velocity = path.terms[1] + 2 * path.terms[2] * playback.between(path.origin_s, start_s)
    arc = Arc(
        start_s=start_s,
        end_s=end_s,
        px_per_m=float(flight.px_per_m * abs(gain)),
        slowdown=flight.slowdown,
        confidence=confidence,
        entered=entered(flight, shot),
        body_px=float(path.extent * abs(gain)),
        position=_xy(to_scene(path.at(start_s))),
        velocity=_xy(gain * velocity),
        acceleration=_xy(gain * 2 * path.terms[2]),
        section_s=(playback.from_s, playback.to_s),
    )
    follows_cut = shot.follows_cut and bool(from_s < shot.start_s)
    return Proposal(arc, registered, follows_cut, registered, relit).about(arc)


def _poses(
    frames: list[Frame], shot: Shot, anchor_s: float, exact_s: tuple[float, float]
) -> list[Similarity]:
    """The map from each frame's View to that of the keyframe at `anchor_s`."""
    times_s = [frame.time_s for frame in frames]
    keyframes_s = [keyframe.time_s for keyframe in shot.keyframes]
    path = shot.poses(anchor_s)
    gains, shifts = (np.interp(times_s, keyframes_s, part) for part in path)
    poses = [Similarity(complex(a), complex(b)) for a, b in zip(gains, shifts, strict=True)]
    # A hand shakes between keyframes, so the frames there are registered too.
    middle = complex(*frames[0].pixels.shape[1::-1]) / 2 / shot.to_frame.gain
    steps = np.diff(path[0] * middle + path[1]) / np.diff(keyframes_s) * TICK_S
    jolts = np.r_[0, abs(np.diff(steps)), 0] > JOLT_PX
    shaken_s = {keyframes_s[at] for at in np.flatnonzero(jolts[:-1] | jolts[1:])}
    for index, (earlier, frame) in enumerate(pairwise(frames)):
        needed = exact_s[0] <= earlier.time_s < exact_s[1]
        if needed and earlier.time_s in shaken_s and frame.time_s not in keyframes_s:
            guess = poses[index].inverse() @ poses[index + 1]
            registered = register(View(frame.pixels), View(earlier.pixels), guess)
            poses[index + 1] = poses[index] @ (registered[0] if registered else guess)
    return poses


def _evenly_lit(frames: list[Frame], poses: list[Similarity], middle: int) -> list[Frame]:
    """The frames, each in the light of the middle one."""
    lit = frames.copy()
    for done, index in (*pairwise(range(middle, len(lit))), *pairwise(range(middle, -1, -1))):
        step = poses[done].inverse() @ poses[index]
        pixels = relight(lit[index].pixels, lit[done].pixels, step.matrix())
        lit[index] = replace(lit[index], pixels=pixels)
    return lit


def _xy(point: complex) -> tuple[float, float]:
    return float(point.real), float(point.imag)
