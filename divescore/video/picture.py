"""A decoded frame as a player would show it, but small and without black bars."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import Colorspace, VideoReformatter

from divescore.video import hdr

LONG_SIDE_PX = 640  # keeps a distant diver's limbs, and 12 s of frames near 250 MB
BAR_LEVEL = 12  # compression leaves black bars a few levels above zero
LIT_LEVEL = 16  # a mean below this may be a fade-in, whose dark edges are not bars
BAR_SHARE = (0.04, 0.4)  # of the side: a thinner bar costs nothing, a wider one leaves no picture
UNTAGGED = 2  # the matrix coefficients, as numbered in ITU-T H.273
HD_PX, SD_LINES = 1280, 576  # players take untagged pictures beyond these to be BT.709
SAME_SHAPE = 0.03  # encoders round a side to a multiple of 16


@dataclass
class Framing:
    """What earlier frames have settled about later ones."""

    bars: tuple[float, float] | None = None  # see `_measure_bars`; None until the picture is lit
    size: tuple[float, float] | None = None  # width and height, in square pixels


class Converter:
    """Converts the frames of one stream, keeping its scaler and its framing between them."""

    def __init__(self, pixel_aspect: float, framing: Framing, failed: Callable[[], None]) -> None:
        self._pixel_aspect, self._framing, self._failed = pixel_aspect, framing, failed
        self._scaler, self._colourer = VideoReformatter(), VideoReformatter()
        self._field_filters: dict[tuple[int, int, str], Graph] = {}

    def __call__(self, frame: av.VideoFrame, long_side_px: int) -> np.ndarray | None:
        """(H, W, 3) uint8 RGB: upright, square pixels, SDR. None if the frame is unusable."""
        try:
            pixels = self._without_bars(frame, long_side_px)
            if self._framing.bars is None and pixels.mean() > LIT_LEVEL:
                if long_side_px != LONG_SIDE_PX:  # so that every size shows the same picture
                    pixels = self._without_bars(frame, LONG_SIDE_PX)
                self._framing.bars = _measure_bars(pixels)
                if any(self._framing.bars) or long_side_px != LONG_SIDE_PX:
                    pixels = self._without_bars(frame, long_side_px)
        except av.FFmpegError:
            self._failed()
            return None
        return np.ascontiguousarray(_upright(pixels, frame))

    def _size(self, frame: av.VideoFrame) -> tuple[float, float]:
        """A stream that changes size but not shape keeps its size, or it would seem to be cut."""
        width, height, size = frame.width * self._pixel_aspect, frame.height, self._framing.size
        if size is None or not math.isclose(width / height, size[0] / size[1], rel_tol=SAME_SHAPE):
            size = self._framing.size = width, height
        return size

    def _without_bars(self, frame: av.VideoFrame, long_side_px: int) -> np.ndarray:
        top, left = self._framing.bars or (0.0, 0.0)
        width, height = self._size(frame)
        scale = min(1, long_side_px / max(width * (1 - 2 * left), height * (1 - 2 * top)))
        columns, rows = max(round(width * scale), 1), max(round(height * scale), 1)
        pixels = self._rgb(frame, columns, rows)
        y, x = round(rows * top), round(columns * left)
        # Only the outer halves are watched, because the picture's edge rings into the bars.
        outer = [pixels[: y // 2 : 4, ::4], pixels[::4, : x // 2 : 4]]
        outer += [pixels[rows - y // 2 :: 4, ::4], pixels[::4, columns - x // 2 :: 4]]
        if any(bar.size and bar.mean() > BAR_LEVEL for bar in outer):
            self._framing.bars = None
            return self._without_bars(frame, long_side_px)
        return pixels[y : rows - y, x : columns - x][:long_side_px, :long_side_px]

    def _rgb(self, frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
        transfer = frame.color_trc
        is_hdr = transfer in (hdr.PQ, hdr.HLG)
        is_hd = max(frame.width, frame.height) >= HD_PX or min(frame.width, frame.height) > SD_LINES
        matrix = Colorspace.ITU709 if is_hd and frame.colorspace == UNTAGGED else None
        if frame.interlaced_frame:
            frame = self._one_field(frame)
        # Shrinking first, in the frame's own format, is three times as quick as doing both at once.
        small = self._scaler.reformat(frame, width, height, interpolation="AREA", threads=1)
        rgb = "rgb48le" if is_hdr else "rgb24"
        pixels = self._colourer.reformat(small, None, None, rgb, matrix, threads=1).to_ndarray()
        return hdr.to_sdr(pixels, transfer) if is_hdr else pixels

    def _one_field(self, frame: av.VideoFrame) -> av.VideoFrame:
        """The two fields show different moments, and their combs would survive scaling."""
        key = (frame.width, frame.height, frame.format.name)
        if key not in self._field_filters:
            graph = Graph()
            source = graph.add_buffer(
                width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
            )
            graph.link_nodes(source, graph.add("field"), graph.add("buffersink")).configure()
            self._field_filters = {key: graph}
        self._field_filters[key].vpush(frame)
        return self._field_filters[key].vpull()


def _measure_bars(pixels: np.ndarray) -> tuple[float, float]:
    """The share of the height and of the width that each of a pair of black bars covers."""
    lit = pixels.max(axis=2) > 2 * BAR_LEVEL
    shares = []
    for line in (lit.any(axis=1), lit.any(axis=0)):
        before, after = int(line.argmax()), int(line[::-1].argmax())
        share = min(before, after) / len(line)
        centred = abs(before - after) < BAR_SHARE[0] * len(line)
        shares.append(share if centred and BAR_SHARE[0] < share < BAR_SHARE[1] else 0.0)
    return shares[0], shares[1]


def _upright(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Apply the display matrix, which may mirror the picture as well as turn it."""
    matrix = frame.side_data.get(SideData.DISPLAYMATRIX)
    if matrix is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
