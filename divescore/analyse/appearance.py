"""What the backbone makes of a dive's entry and of its surroundings."""

from collections.abc import Sequence

import cv2
import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.find import RegisteredFrame
from divescore.network import Model
from divescore.track.crops import CROP_PX, cut_picture, nearest_frames

ENTRY_WINDOW_M = 2.6  # a little tighter than the body's crops: the splash's texture matters
SCENE_WINDOW_M = 3.0
SPLASH_STAGES = (0, 2, 5, 7, 9)  # where the splash's moments split into contact, sheet and plume


def cut_pictures(frames: Sequence[RegisteredFrame], geometry: Geometry) -> np.ndarray:
    """(13, H, W, 3): the splash's moments, then two of the flight, as if travelling rightwards."""
    track, splash = geometry.track, geometry.splash
    steps = geometry.takeoff + np.array([0.3, 0.6]) * (geometry.entry - geometry.takeoff)
    flight = nearest_frames(frames, np.array([track.time_s(step) for step in steps]))
    entering = nearest_frames(frames, splash.times_s)
    windows = [
        *((*view, ENTRY_WINDOW_M) for view in zip(entering, splash.centres, strict=True)),
        *((*view, SCENE_WINDOW_M) for view in zip(flight, track.centre(steps), strict=True)),
    ]
    pictures = np.stack(
        [
            cut_picture(
                frame, centre, track.px_per_m * metres / CROP_PX, border=cv2.BORDER_REPLICATE
            )
            for frame, centre, metres in windows
        ]
    )
    return (
        pictures if splash.water[0] >= track.centre(geometry.takeoff)[0] else pictures[:, :, ::-1]
    )


def describe(model: Model, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The appearance and the scene of `cut_pictures`."""
    features = model.describe(pictures)
    stages = np.split(features[:-2], SPLASH_STAGES[1:])
    return np.stack([stage.mean(0) for stage in stages]), features[-2:].mean(0)
