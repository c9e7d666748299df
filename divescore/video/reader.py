"""A video file's pictures, upright and timed as a player shows them."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import av
import numpy as np

from divescore.video.container import check_size
from divescore.video.decoder import Decoder
from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo
from divescore.video.picture import LONG_SIDE_PX, Converter, Framing
from divescore.video.thinning import Repeats, Thinner

OPENING_S = 3.0  # a fade-in is over by now, and reading this far costs no more than a seek
ROUGH_INTERVAL_S = 0.058  # 15 a second, with room for rounded timestamps
SAME_S = 1e-3  # times that differ by less are one frame's, rounded


@dataclass(frozen=True, eq=False)
class Frame:
    """`pixels` is (H, W, 3) uint8 RGB; `time_s` counts from the file's first frame."""

    time_s: float
    pixels: np.ndarray


class Video:
    """A video file. Any stretch of it may be read, any number of times.

    Opening, or reading a file that gives no frame at all, raises UnreadableVideo. Damage
    part-way raises nothing: what can be decoded is given, and `damage` then says where it began.
    """

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._path, self.threads = Path(path), threads
        self._unread = [Decoder(self._path, threads)]
        self._reading: set[Decoder] = set()
        packets = self._unread[0].packets
        self._pixel_aspect = float(packets.stream.sample_aspect_ratio or 1)
        self.size = packets.stream.codec_context.width, packets.stream.codec_context.height
        self.rate = 1 / packets.interval_s  # frames a second, as the file states it
        self.duration_s = packets.duration_s
        self.end_s = math.inf  # the last frame's time, once a read has come to it
        self.damage: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for decoder in (*self._unread, *self._reading):
            decoder.close()

    @cached_property
    def seekable(self) -> bool:
        """Whether a late stretch is as quick to read as an early one."""
        with closing(Decoder(self._path)) as decoder:
            return decoder.packets.seekable()

    def frames(
        self, from_s: float = 0, to_s: float = math.inf, long_side_px: int = LONG_SIDE_PX
    ) -> Iterator[Frame]:
        """Small frames, at most about 30 a second, without repeats."""
        thinner, repeats = Thinner(1 / self.rate), Repeats()
        for time_s, frame, convert in self._read(from_s, to_s):
            if thinner.keeps(time_s) and time_s >= from_s:
                pixels = convert(frame, long_side_px)
                if pixels is not None and repeats.is_new(time_s, pixels):
                    yield Frame(time_s, pixels)

    def rough_frames(self, from_s: float, to_s: float, long_side_px: int) -> Iterator[Frame]:
        """About 15 of `frames` a second, decoded at less cost and a little blocky."""
        repeats, given_s = Repeats(), -math.inf
        for time_s, frame, convert in self._read(from_s, to_s, rough=True):
            if time_s >= max(from_s, given_s + ROUGH_INTERVAL_S):
                pixels = convert(frame, long_side_px)
                if pixels is not None and repeats.is_new(time_s, pixels):
                    given_s = time_s
                    yield Frame(time_s, pixels)

    def full_frames(self, from_s: float, to_s: float, long_side_px: int) -> Iterator[Frame]:
        """Every frame of a stretch: the picture of `frames`, as large as asked or as filmed."""
        for time_s, frame, convert in self._read(from_s, to_s):
            if time_s >= from_s and (pixels := convert(frame, long_side_px)) is not None:
                yield Frame(time_s, pixels)

    def frames_at(
        self, times_s: Sequence[float], long_side_px: int = LONG_SIDE_PX
    ) -> Iterator[Frame]:
        """The frames that `frames` gave at these times, which are in order."""
        wanted_s = deque(times_s)
        for time_s, frame, convert in self._read(wanted_s[0], math.inf) if wanted_s else ():
            while time_s > wanted_s[0] - SAME_S:
                if (pixels := convert(frame, long_side_px)) is None:
                    break
                yield Frame(wanted_s.popleft(), pixels)
                if not wanted_s:
                    return

    def _read(
        self, from_s: float, to_s: float, rough: bool = False
    ) -> Iterator[tuple[float, av.VideoFrame, Converter]]:
        """Decoded frames, from some time before `from_s`, each with the way to convert it."""
        origin, framing = self._opening if from_s > OPENING_S else (None, Framing())
        decoder = self._unread.pop() if self._unread else Decoder(self._path, self.threads)
        decoder.origin = origin
        convert, time_s = Converter(self._pixel_aspect, copy(framing), decoder.note_damage), -1.0
        self._reading.add(decoder)
        try:
            for time_s, frame in decoder.frames(from_s, rough):
                if time_s > to_s:
                    return
                check_size(frame.width, frame.height)
                yield time_s, frame, convert
            if time_s < 0 and origin is None:
                raise UnreadableVideo(Fault.UNDECODED)
            self.end_s = time_s
        finally:
            self.damage = self.damage or decoder.damage
            self._reading.discard(decoder)
            decoder.close()

    @cached_property
    def _opening(self) -> tuple[int | None, Framing]:
        """What a whole read learns at the start: the first frame's stamp, and the framing."""
        framing = Framing()
        with closing(Decoder(self._path)) as decoder:
            convert = Converter(self._pixel_aspect, framing, decoder.note_damage)
            for time_s, frame in decoder.frames():
                check_size(frame.width, frame.height)
                convert(frame, LONG_SIDE_PX)
                if framing.bars is not None or time_s > OPENING_S:
                    break
        return decoder.origin, framing
