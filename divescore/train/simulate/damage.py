"""What dim halls, lenses, sensors and codecs do to neighbouring frames."""

from collections.abc import Sequence

import av
import cv2
import numpy as np

H264_SHARE = 0.3  # the rest get JPEG, which is quicker and has blocks too


def through_h264(pictures: Sequence[np.ndarray], quantiser: int) -> list[np.ndarray]:
    """RGB pictures with even sides, as they come back from a codec that predicts each from the
    last. Thin, fast limbs are the first thing that it loses."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = pictures[0].shape[:2]
    encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
    encoder.options = {"qp": str(quantiser), "preset": "superfast", "tune": "zerolatency"}
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    frames = (av.VideoFrame.from_ndarray(picture, "rgb24") for picture in pictures)
    packets = [*encoder.encode(frame) for frame in (*frames, None)]
    decoded = (*decoder.decode(packet) for packet in (*packets, None))
    return [frame.to_ndarray(format="rgb24") for frame in decoded]


def dimmed(
    pictures: list[np.ndarray], ghosted: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Frames with less contrast and, by the chance `ghosted`, each with a trace of the last."""
    contrast, ghost = rng.triangular(0.45, 1, 1), rng.uniform(0.15, 0.35) * (rng.random() < ghosted)
    return [
        cv2.addWeighted(now, contrast * (1 - ghost), last, contrast * ghost, 80 * (1 - contrast))
        for now, last in zip(pictures, pictures[:1] + pictures, strict=False)
    ]


def crossed(
    pictures: list[np.ndarray], since_s: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Frames with someone close to the lens, who passes the middle when `since_s` is 0."""
    height, width = pictures[0].shape[:2]
    colour = (rng.uniform(20, 245) + rng.normal(0, 12, 3)).tolist()
    half_px, top = rng.uniform(0.04, 0.12) * width, int(rng.uniform(0.2, 0.6) * height)
    places = width * (0.5 + since_s * rng.uniform(0.3, 0.9) * rng.choice([-1, 1]))
    return [
        cv2.rectangle(
            picture.copy(), (int(x - half_px), top), (int(x + half_px), height), colour, -1
        )
        for picture, x in zip(pictures, places, strict=True)
    ]


def _through_jpeg(picture: np.ndarray, quality: int) -> np.ndarray:
    _, encoded = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def degrade(pictures: Sequence[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """Square pictures of one place, each with the same cast, loss of detail and compression."""
    count, size = len(pictures), len(pictures[0])
    colour = np.eye(3) + rng.uniform(-0.25, 0.7) * (1 / 3 - np.eye(3))
    colour *= rng.uniform(0.85, 1.15, (3, 1)) * rng.triangular(0.5, 1.05, 1.3)
    lifts = rng.uniform(-15, 35) + rng.normal(0, 10, count) * (rng.random() < 0.12)  # flicker
    strip = np.vstack(
        [
            cv2.transform(picture, np.c_[colour, np.full(3, lift)])
            for picture, lift in zip(pictures, lifts, strict=True)
        ]
    )
    side = 8 * round(size * rng.triangular(0.45, 1.3, 1.6) / 8)
    strip = cv2.resize(strip, (side, count * side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3:
        strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.4, 1.1))
    strip = cv2.add(strip, rng.integers(0, int(rng.integers(1, 14)), strip.shape, np.uint8))
    if rng.random() < H264_SHARE:
        # The first picture is the one that is looked at, so it is the last to be predicted.
        coded = through_h264(np.vsplit(strip, count)[::-1], int(rng.integers(26, 42)))
        strip = np.vstack(coded[::-1])
    else:
        strip = _through_jpeg(strip, int(rng.triangular(8, 50, 100)))
    return np.vsplit(cv2.resize(strip, (size, count * size)), count)
