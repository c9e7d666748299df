"""Where a dive lies in the pictures of its video."""

import numpy as np

from divescore.analyse.analysis import Analysis, Geometry
from divescore.track.splash import MOMENTS_S

BODY_ROOM_M = 1.6  # about the centre: a stretched body's reach, and some air
APPROACH_M = 2.6  # of the board behind the take-off, which holds the last steps and the hurdle
SPLASH_ROOM_M = (1.4, 0.7)  # to each side of the entry, and below it
SPLASH_SEEN_S = 0.6  # a camera may move on after this


def from_scene(geometry: Geometry, time_s: float) -> np.ndarray:
    """(2, 3) from the scene to the frame at this time, in shares of its width and height."""
    flat = geometry.to_scene.reshape(-1, 6).T
    to_scene = np.array([np.interp(time_s, geometry.frame_times_s, part) for part in flat])
    to_frame = np.linalg.inv(np.r_[to_scene, 0, 0, 1].reshape(3, 3))[:2]
    return (to_frame + [0, 0, 0.5]) / geometry.frame_size[:, None]  # a pixel's place is its middle


def placed(matrix: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(..., 2) places under a (2, 3) map."""
    return places @ matrix[:, :2].T + matrix[:, 2]


def action_box(analysis: Analysis) -> np.ndarray:
    """Left, top, right and bottom, in shares of the picture: one crop that holds the board's end,
    the flight and the splash however the camera moves. The whole picture if they are unknown."""
    geometry, whole = analysis.geometry, np.array([0.0, 0, 1, 1])
    if geometry is None or analysis.entry_s is None:
        return whole
    track, water = geometry.track, geometry.splash.water
    metre = track.px_per_m * np.array([geometry.aspect, 1])
    room = metre * BODY_ROOM_M * np.array([[-1, -1], [1, 1]])
    leaving = track.centre(geometry.takeoff)
    # From in front or behind, the board's side is unknown, so both sides are kept.
    out_m = (water[0] - leaving[0]) / metre[0]
    sides = [-np.sign(out_m)] if abs(out_m) > 0.3 else [-1, 1]
    board = leaving + np.outer(sides, metre * (APPROACH_M, 0))
    splash = water + metre * SPLASH_ROOM_M * np.array([[-1, 1], [1, 1]])

    shown = [(geometry.frame_times_s[0], np.r_[board, leaving + room])]
    for step in np.linspace(geometry.takeoff, geometry.entry, 12):
        shown.append((track.time_s(step), track.centre(step) + room))
    for after_s in (0, SPLASH_SEEN_S):
        shown.append((np.interp(after_s, MOMENTS_S, geometry.splash.times_s), splash))
    places = np.vstack([placed(from_scene(geometry, time_s), each) for time_s, each in shown])
    box = np.r_[places.min(0), places.max(0)].clip(0, 1)
    return box if (box[2:] - box[:2] > 0.02).all() else whole
