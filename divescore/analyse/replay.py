"""The frames of a dive that has been analysed, read again from its video."""

from pathlib import Path

import cv2

from divescore.analyse.analysis import Geometry
from divescore.find import RegisteredFrame
from divescore.video import Video
from divescore.video.picture import LONG_SIDE_PX


def replay(video: Path, geometry: Geometry) -> list[RegisteredFrame]:
    """Raises UnreadableVideo if the file has gone."""
    size = geometry.frame_size.tolist()
    with Video(video) as opened:
        frames = opened.frames_at(geometry.frame_times_s.tolist(), max(*size, LONG_SIDE_PX))
        return [
            RegisteredFrame(frame.time_s, cv2.resize(frame.pixels, size), to_scene)
            for frame, to_scene in zip(frames, geometry.to_scene, strict=False)
        ]
