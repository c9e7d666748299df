from fractions import Fraction

import av
import numpy as np
import pytest


def as_frame(picture):
    if isinstance(picture, av.VideoFrame):
        return picture
    layout = "rgb48le" if picture.dtype == np.uint16 else "rgb24"
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), layout)


@pytest.fixture
def encode(tmp_path):
    """Write RGB pictures to a video file; `prepare` may alter the stream first."""

    def write(name, pictures, rate=30, codec="libx264", stamps=None, prepare=None, **options):
        path = tmp_path / name
        with av.open(str(path), "w", options=options) as container:
            stream = container.add_stream(codec, rate=rate)
            frames = [as_frame(picture) for picture in pictures]
            context = stream.codec_context
            context.width, context.height = frames[0].width, frames[0].height
            stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
            if codec == "libx264":
                stream.codec_context.options = {"preset": "veryfast", "crf": "16", "g": "15"}
            if prepare:
                prepare(stream)
            for stamp, frame in zip(stamps or range(len(frames)), frames, strict=True):
                frame.pts, frame.time_base = stamp, Fraction(1, rate)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write
