"""A dive's loop: a short H.264 clip from the approach to the splash, cropped to the action."""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice, tee
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from divescore.analyse.analysis import Analysis
from divescore.pages.framing import action_box
from divescore.pages.timeline import Timeline
from divescore.video import Frame, UnreadableVideo, Video
from divescore.video.faults import Fault

APPROACH_S, SPLASH_S = 2.5, 1.3  # real seconds before the take-off, and after the entry
LONGEST_FLIGHT_S = 2.0  # stands in when the entry is not shown
LONG_SIDE_PX = 1080  # of the loop; it fills a laptop's screen
MOST_FPS, USUAL_FPS = 120, 30  # phones cannot play more than the first
SAME_FRAME_S = 0.002  # timestamps are rounded to a millisecond at worst
RATE_FRAMES = 10  # enough to tell the rate from rounded timestamps
# Frequent keyframes, and no frames out of order, make a step backwards quick.
ENCODING = {"preset": "superfast", "crf": "22", "g": "30", "bf": "0"}


@dataclass(frozen=True)
class Loop:
    """It runs at real speed, even if the video is in slow motion. Times are from its start."""

    mp4: bytes
    fps: int  # constant, so that frame `n` is shown from `n / fps`
    duration_s: float
    takeoff_s: float  # these two are the times of the nearest frames
    entry_s: float | None
    width: int
    height: int
    video_times_s: tuple[float, ...]  # where each of its frames is in the video

    def within(self, video_s: float) -> float:
        """The time of its frame that is nearest to a time in the video."""
        return int(np.abs(np.subtract(self.video_times_s, video_s)).argmin()) / self.fps

    def timing(self) -> dict[str, float | None]:
        """What `Player.load` in player.js takes, beside the `src`."""
        names = ("fps", "duration_s", "takeoff_s", "entry_s", "width", "height")
        return {name: getattr(self, name) for name in names}


def make_loop(video: Path, analysis: Analysis) -> Loop:
    """Raises UnreadableVideo if the file has gone. It may be called on several threads."""
    return encode_loop(read_dive(video, analysis), analysis)


def read_dive(video: Path, analysis: Analysis) -> Iterator[Frame]:
    """Every whole frame of the loop's stretch, no larger than its crop needs."""
    timeline, (left, top, right, bottom) = Timeline(analysis), action_box(analysis)
    entry_s = analysis.entry_s or timeline.after(analysis.takeoff_s, LONGEST_FLIGHT_S)
    sides = analysis.geometry.frame_size if analysis.geometry else np.ones(2)
    share = (sides * (right - left, bottom - top)).max() / sides.max()
    with Video(video) as opened:
        yield from opened.full_frames(
            max(timeline.after(analysis.takeoff_s, -APPROACH_S), 0),
            timeline.after(entry_s, SPLASH_S),
            round(LONG_SIDE_PX / share),
        )


def encode_loop(frames: Iterable[Frame], analysis: Analysis) -> Loop:
    """`frames` are those of `read_dive`. Only a few of them are held at a time."""
    frames, timeline = iter(frames), Timeline(analysis)
    first = list(islice(frames, RATE_FRAMES))
    if not first:
        raise UnreadableVideo(Fault.UNDECODED)
    step_s = _step_s(first, analysis, timeline)
    fps, box = max(round(1 / step_s), 1), action_box(analysis)
    aspect = analysis.geometry.aspect if analysis.geometry else 1
    sides = np.array(_crop(first[0].pixels, box).shape[1::-1]) / (aspect, 1)
    size = (2 * np.ceil(sides * min(LONG_SIDE_PX / sides.max(), 1) / 2 - 1e-6)).astype(int).tolist()

    ticks_s, shown_s = tee(map(partial(timeline.after, first[0].time_s), count(0.0, step_s)))
    even = _nearest(chain(first, frames), ticks_s)
    del first
    mp4, length = _encode((cv2.resize(_crop(pixels, box), size) for pixels in even), fps, size)
    loop = Loop(mp4, fps, length / fps, 0, None, size[0], size[1], tuple(islice(shown_s, length)))
    entry_s = None if analysis.entry_s is None else loop.within(analysis.entry_s)
    return replace(loop, takeoff_s=loop.within(analysis.takeoff_s), entry_s=entry_s)


def _step_s(first: list[Frame], analysis: Analysis, timeline: Timeline) -> float:
    """The real time between the loop's frames: that between the video's, or a multiple of it."""
    step_s = _interval_s([frame.time_s for frame in first])
    if analysis.geometry:  # a variable rate may be low while the diver stands still
        flying_s = _interval_s(analysis.geometry.frame_times_s)
        step_s = flying_s if flying_s < step_s / 1.2 else step_s
    step_s /= timeline.slowest
    return step_s * max(math.ceil(round(1 / step_s / MOST_FPS, 1)), 1)


def _interval_s(times_s: list[float] | np.ndarray) -> float:
    """The usual time between frames, whatever gaps a variable rate has left."""
    gaps_s = np.diff(times_s)
    return float(gaps_s[gaps_s < 1.5 * np.median(gaps_s)].mean()) if len(gaps_s) else 1 / USUAL_FPS


def _nearest(frames: Iterator[Frame], times_s: Iterable[float]) -> Iterator[np.ndarray]:
    """The nearest frame to each time, for as long as the frames last."""
    shown, coming = next(frames), next(frames, None)
    for time_s in times_s:
        while coming and coming.time_s - time_s < time_s - shown.time_s:
            shown, coming = coming, next(frames, None)
        if not coming and time_s > shown.time_s + SAME_FRAME_S:
            return
        yield shown.pixels


def _crop(pixels: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Its sides are even where they can be, so that it is encoded without being resampled."""
    sides = np.array(pixels.shape[1::-1])
    (left, top), (width, height) = box[:2] * sides, np.maximum((box[2:] - box[:2]) * sides // 2, 1)
    return pixels[int(top) :, int(left) :][: 2 * int(height), : 2 * int(width)]


def _encode(pictures: Iterable[np.ndarray], fps: int, size: list[int]) -> tuple[bytes, int]:
    """The MP4, and how many frames it has."""
    mp4, length = io.BytesIO(), 0
    with av.open(mp4, "w", "mp4") as container:
        stream = container.add_stream("libx264", fps, ENCODING)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.thread_count = 1  # so that the bytes do not depend on the cores
        # OpenCV converts with BT.601's matrix, which a browser would not assume of a large picture.
        codec.colorspace, codec.color_range = Colorspace.ITU601, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        for pixels in pictures:
            planes = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            length += 1
        container.mux(stream.encode())
    return mp4.getvalue(), length
