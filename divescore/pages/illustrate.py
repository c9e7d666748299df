"""A dive's pictures for the report: the flight as a strobe, the entry, and a short clip."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.analyse.replay import replay
from divescore.anatomy import Point, Visibility
from divescore.find import RegisteredFrame
from divescore.track.body import Track
from divescore.track.crops import cut_picture, nearest_frames
from divescore.track.lean import judged_step
from divescore.track.signals import spin_sign
from divescore.track.spin import STEP_S
from divescore.video.writer import write_video

STROBE_PX, STROBE_SHAPE = 640, 0.6  # its height, and its least width as a share of that
STROBE_GAP_M, STROBE_MARGIN_M = 1.0, 1.4
BODY_WIDTH_M = 0.5  # of what is lifted from a frame along the limbs
ENTRY_PX, ENTRY_WINDOW_M = 360, 2.6
WATER_DOWN = 0.75  # of the entry's picture; across, the water is at its middle
CLIP_PX, CLIP_RATE, CLIP_CRF = 480, 30, 26
CLIP_AROUND_S = (0.8, 1.2)  # before the take-off, and after the entry
BONE_RGB = (255, 214, 0)
BONES = (
    (Point.HANDS, Point.SHOULDERS),
    (Point.HEAD, Point.SHOULDERS),
    (Point.SHOULDERS, Point.HIPS),
    (Point.HIPS, Point.KNEES),
    (Point.KNEES, Point.FEET),
)
Frames = list[RegisteredFrame]


@dataclass(frozen=True)
class Illustration:
    strobe_jpeg: bytes
    entry_jpeg: bytes
    clip_mp4: bytes
    poster_jpeg: bytes  # the take-off, to stand for the clip until it is played
    spin: int  # 1 if the diver turns clockwise in these pictures, else -1


def _jpeg(picture: np.ndarray, aspect: float) -> bytes:
    widened = cv2.resize(picture, None, fx=1 / aspect, fy=1)
    return cv2.imencode(".jpg", widened[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()


def _flashes(track: Track, geometry: Geometry) -> list[int]:
    """The steps to show: both ends, the top, and others that leave room for a body between."""
    flying = np.arange(round(geometry.takeoff), round(geometry.entry) + 1)
    flying = flying[track.fresh[flying] | (flying == flying[0])]
    top = flying[np.abs(flying - track.apex_step).argmin()]
    chosen = [flying[0], flying[-1]]
    for step in (top, *flying):
        gaps_px = np.hypot(*(track.centre(np.array(chosen)) - track.centre(step)).T)
        if gaps_px.min() > STROBE_GAP_M * track.px_per_m * (0.5 if step == top else 1):
            chosen.append(step)
    return sorted(chosen)


def _strobe(frames: Frames, track: Track, geometry: Geometry, aspect: float) -> np.ndarray:
    steps = _flashes(track, geometry)
    centres = track.centre(np.array(steps))
    span = np.ptp(centres, axis=0) + 2 * STROBE_MARGIN_M * track.px_per_m
    zoom = STROBE_PX / span[1]
    size = (
        round(np.clip(span[0] * zoom / STROBE_PX, STROBE_SHAPE * aspect, 2) * STROBE_PX),
        STROBE_PX,
    )
    corner = (centres.min(0) + centres.max(0) - np.array(size) / zoom) / 2
    pixels = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
    strobe, strongest = np.zeros((*size[::-1], 3), np.uint8), np.zeros(size[::-1], np.float32)
    layers = []
    for step, frame in zip(steps, nearest_frames(frames, track.times_s[steps]), strict=True):
        matrix = zoom * (frame.to_scene - np.c_[np.zeros((2, 2)), corner])
        layer = cv2.warpAffine(frame.pixels, matrix, size)
        shown = cv2.warpAffine(np.ones(frame.pixels.shape[:2], np.float32), matrix, size) > 0.99
        # A panning camera shows a place in only some frames: take that whose diver is nearest.
        away = cv2.magnitude(*cv2.split(pixels - np.float32(zoom * (track.centre(step) - corner))))
        claim = shown / (1 + away)
        cv2.copyTo(layer, (claim > strongest).view(np.uint8), strobe)
        strongest = np.maximum(strongest, claim)
        points = np.rint(zoom * (track.poses.points[step] - corner)).astype(np.int32)
        seen = track.poses.visibility[step, :, Visibility.SEEN] * track.poses.confidence[step] > 0.3
        layers.append(
            (layer, shown, [points[list(bone)] for bone in BONES if seen[list(bone)].all()])
        )
    width_px = max(round(BODY_WIDTH_M * track.px_per_m * zoom), 1)
    for layer, shown, bones in layers:
        body = cv2.polylines(np.zeros_like(strongest), bones, False, 1, width_px)
        body = cv2.blur(body, (width_px // 3 + 1,) * 2) * shown
        strobe = cv2.blendLinear(layer, strobe, body, 1 - body)
    bones = [bone for *_, bones in layers for bone in bones]
    return cv2.polylines(strobe, bones, False, BONE_RGB, 1 + (width_px > 30), cv2.LINE_AA)


def _entry(
    frames: Frames, track: Track, entry: float, water: np.ndarray, slowdown: float
) -> np.ndarray:
    """Cut from the frame itself, since the angle is measured against the picture's upright."""
    later_steps = judged_step(track, entry) - entry - 0.5  # never after it, when the legs are gone
    shown_s = track.time_s(entry) + later_steps * STEP_S * slowdown
    (frame,) = nearest_frames(frames, np.array([shown_s]))
    window_px = ENTRY_WINDOW_M * track.px_per_m
    centre = frame.place_of(water) - (0, (WATER_DOWN - 0.5) * window_px)
    return cut_picture(
        replace(frame, to_scene=np.eye(2, 3)), centre, window_px / ENTRY_PX, ENTRY_PX
    )


def _clip(frames: Frames, slowdown: float, from_s: float, to_s: float, aspect: float) -> bytes:
    before_s, after_s = np.array(CLIP_AROUND_S) * slowdown
    first, last = nearest_frames(frames, np.array([from_s - before_s, to_s + after_s]))
    times_s = np.arange(first.time_s, last.time_s, slowdown / CLIP_RATE)
    sides = np.array(first.pixels.shape[1::-1]) / (aspect, 1)
    size = (2 * np.ceil(sides * min(CLIP_PX / sides.max(), 1) / 2)).astype(int).tolist()
    clip = io.BytesIO()
    small = (cv2.resize(frame.pixels, size) for frame in nearest_frames(frames, times_s))
    write_video(clip, small, CLIP_RATE, CLIP_CRF)
    return clip.getvalue()


def illustrate(video: Path, geometry: Geometry) -> Illustration:
    frames, track, aspect = replay(video, geometry), geometry.track, geometry.aspect
    takeoff_s = track.time_s(geometry.takeoff)
    (leaving,) = nearest_frames(frames, np.array([takeoff_s]))
    return Illustration(
        _jpeg(_strobe(frames, track, geometry, aspect), aspect),
        _jpeg(
            _entry(frames, track, geometry.entry, geometry.splash.water, geometry.slowdown), aspect
        ),
        _clip(frames, geometry.slowdown, takeoff_s, track.time_s(geometry.entry), aspect),
        _jpeg(cv2.pyrDown(leaving.pixels), aspect),
        spin_sign(track),
    )
