"""A whole flight in one picture, with the body drawn where it was seen."""

import cv2
import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.anatomy import Point
from divescore.pages.framing import from_scene
from divescore.pages.moments import frame_time_s, nearest_step, seen
from divescore.video import Frame

HEIGHT_PX, SHAPES = 720, (0.85, 1.5)  # its least and greatest width, as shares of its height
GAP_M, MARGIN_M = 1.0, 1.4
BODY_WIDTH_M = 0.5  # of what is lifted from a frame along the limbs
BONE_RGB, UNFILMED_RGB = (255, 214, 0), (11, 17, 22)
BONES = (
    (Point.HANDS, Point.SHOULDERS),
    (Point.HEAD, Point.SHOULDERS),
    (Point.SHOULDERS, Point.HIPS),
    (Point.HIPS, Point.KNEES),
    (Point.KNEES, Point.FEET),
)


def _flashes(geometry: Geometry) -> list[int]:
    """The steps to show: both ends, the top, and others that leave room for a body between."""
    track = geometry.track
    first, last, top = (
        nearest_step(geometry, step) for step in (geometry.takeoff, geometry.entry, track.apex_step)
    )
    chosen, flying = [first, last], [step for step in range(first, last) if track.fresh[step]]
    for step in sorted(flying, key=lambda step: step != top):
        gaps_px = np.hypot(*(track.centre(np.array(chosen)) - track.centre(step)).T)
        if gaps_px.min() > GAP_M * track.px_per_m * (0.5 if step == top else 1):
            chosen.append(step)
    return sorted(set(chosen))


class Strobe:
    """Give `add` the frame at each of `times_s`, and then ask for the `picture`."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._steps = geometry, _flashes(geometry)
        self.times_s = [frame_time_s(geometry, step) for step in self._steps]
        track, widen = geometry.track, np.array([1 / geometry.aspect, 1])
        centres = track.centre(np.array(self._steps))
        span = np.ptp(centres, axis=0) * widen + 2 * MARGIN_M * track.px_per_m
        self._size = (round(np.clip(span[0] / span[1], *SHAPES) * HEIGHT_PX), HEIGHT_PX)
        self._zoom = widen * HEIGHT_PX / span[1]
        self._corner = (centres.min(0) + centres.max(0) - np.array(self._size) / self._zoom) / 2
        self._layers: list[tuple[int, np.ndarray, np.ndarray]] = []

    def _place(self, places: np.ndarray) -> np.ndarray:
        return (places - self._corner) * self._zoom

    def add(self, index: int, frame: Frame) -> None:
        to_shares = from_scene(self._geometry, self.times_s[index])
        matrix = np.c_[to_shares[:, :2] / self._zoom, to_shares @ np.r_[self._corner, 1]]
        # Warping skips pixels when it shrinks, so the frame is first made no larger than needed.
        sides = np.minimum(frame.pixels.shape[1::-1], 1.5 / np.hypot(*matrix[:, :2].T)).astype(int)
        pixels = cv2.resize(frame.pixels, sides.tolist(), interpolation=cv2.INTER_AREA)
        matrix = matrix * sides[:, None] - [0, 0, 0.5]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        layer, shown = (
            cv2.warpAffine(each, matrix, self._size, flags=flags)
            for each in (pixels, np.full(pixels.shape[:2], 255, np.uint8))
        )
        self._layers.append((self._steps[index], layer, shown == 255))

    def picture(self) -> np.ndarray:
        track, in_sight = self._geometry.track, seen(self._geometry)
        across, down = (np.arange(side, dtype=np.float32) for side in self._size)
        strobe = np.full((*self._size[::-1], 3), UNFILMED_RGB, np.uint8)
        strongest = np.zeros(self._size[::-1], np.float32)
        for step, layer, shown in self._layers:
            # A panning camera shows a place in only some frames: take that whose diver is nearest.
            x, y = self._place(track.centre(step)).tolist()
            claim = shown / (1 + (across - x) ** 2 + (down[:, None] - y) ** 2)
            cv2.copyTo(layer, (claim > strongest).view(np.uint8), strobe)
            strongest = np.maximum(strongest, claim)
        width_px, drawn = max(round(BODY_WIDTH_M * track.px_per_m * self._zoom[1]), 1), []
        for step, layer, shown in self._layers:
            points = np.rint(self._place(track.poses.points[step])).astype(np.int32)
            bones = [points[list(bone)] for bone in BONES if in_sight[step, list(bone)].all()]
            body = cv2.polylines(np.zeros_like(strongest), bones, False, 1, width_px)
            body = cv2.blur(body, (width_px // 3 + 1,) * 2) * shown
            strobe = cv2.blendLinear(layer, strobe, body, 1 - body)
            drawn += bones
        return cv2.polylines(strobe, drawn, False, BONE_RGB, 1 + (width_px > 30), cv2.LINE_AA)
