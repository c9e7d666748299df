"""Encodes frames as H.264, which every browser and phone plays."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

BT601 = 6  # the matrix by which RGB is converted, as numbered in ITU-T H.273


def write_video(
    target: Path | BinaryIO, frames: Iterable[np.ndarray], fps: int = 30, crf: int = 23
) -> None:
    """`frames` are RGB, with even sides. A path's suffix names the container; a stream is MP4."""
    with av.open(target, "w", None if isinstance(target, Path) else "mp4") as container:
        stream = container.add_stream("libx264", fps, {"crf": str(crf), "preset": "veryfast"})
        stream.codec_context.thread_count = 1  # so that the pictures do not depend on the cores
        stream.codec_context.colorspace = BT601  # or players would take a large picture for BT.709
        for index, pixels in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
