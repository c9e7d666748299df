"""Stream a video file's frames, timed as a player shows them."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.container import InputContainer

from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo, check_readable
from divescore.video.picture import Converter

MAX_SIDE_PX = 8192  # 8K; the decoder alone needs gigabytes beyond it
MIN_INTERVAL_S = 0.03  # about 30 frames a second, with room for rounded timestamps
# No patch of a repeated frame differs by more than the first of these levels. Rough compression
# raises that towards the second, but only to a small share of the change in the frame before.
REPEAT_LEVELS, REPEAT_SHARE = (5, 20), 0.2
HOLD_S = 0.5  # a picture that never changes is still given this often, so that time moves on
SHORTFALL_S = 0.5  # whole files end within this of the length in their header
JUMP_S = 10.0  # in a stream whose clock may restart, players close up a longer gap
USUAL_RATE = 30
SKIPPED_BYTES = 1000  # more than any heading between two packets

# Only containers that hold their own pictures: a playlist could name other files or addresses.
_OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,rm,nut,gif,ivf,obu,"
    "h264,hevc,m4v,mpegvideo,yuv4mpegpipe",
}


@dataclass(frozen=True, eq=False)
class Frame:
    """`pixels` is (H, W, 3) uint8 RGB; `time_s` counts from the file's first frame."""

    time_s: float
    pixels: np.ndarray


class Video:
    """An open video file, to be read once from start to end.

    Opening, or reading a file that gives no frame at all, raises UnreadableVideo. Damage
    part-way raises nothing: what can be decoded is given, and `damage` then says where it began.
    """

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._container = _open(Path(path))
        try:
            self._stream = _picture_stream(self._container)
        except UnreadableVideo:
            self.close()
            raise
        self._stream.codec_context.thread_count = threads
        self._stream.codec_context.thread_type = "AUTO"
        self._interval_s = 1 / float(self._stream.guessed_rate or USUAL_RATE)
        self._time_s = 0.0
        self.duration_s = self._stated_duration_s()
        self.damage: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def frames(self, from_s: float = 0, to_s: float = math.inf) -> Iterator[Frame]:
        """Small upright frames, at most about 30 a second, without repeats."""
        convert = Converter(float(self._stream.sample_aspect_ratio or 1))
        converted_s = given_s = -math.inf
        given, noise = np.empty(0), 0.0
        for time_s, frame in self._timed():
            if time_s > to_s:
                return
            if time_s < from_s or time_s - converted_s < MIN_INTERVAL_S:
                continue
            converted_s = time_s
            _check_size(frame.width, frame.height)
            try:
                pixels = convert(frame)
            except av.FFmpegError:
                self._note_damage()
                continue
            patches = _patches(pixels)
            change = _change(patches, given)
            if change > noise or time_s - given_s >= HOLD_S:
                given_s, given = time_s, patches
                noise = np.clip(REPEAT_SHARE * change if change < math.inf else 0, *REPEAT_LEVELS)
                yield Frame(time_s, pixels)
        if not given.size:
            raise UnreadableVideo(Fault.UNDECODED)

    def frames_at(self, times_s: Sequence[float]) -> Iterator[Frame]:
        """The frames that `frames` gave at these times, which are in order."""
        convert, wanted_s = Converter(float(self._stream.sample_aspect_ratio or 1)), deque(times_s)
        for time_s, frame in self._timed():
            while time_s > wanted_s[0] - 1e-3:
                yield Frame(wanted_s.popleft(), convert(frame))
                if not wanted_s:
                    return

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame]]:
        # AVI stores only the decoding order, so its presentation times are shuffled guesses.
        by_decoding_order = self._container.format.name == "avi"
        may_restart = self._container.format.name in ("mpegts", "mpeg")
        longest_s = JUMP_S if may_restart else math.inf
        tick_s = float(self._stream.time_base or 0)
        last_s = None
        for frame in self._decoded():
            stamp = frame.dts if by_decoding_order else frame.pts
            stamp_s = (last_s or 0) + self._interval_s if stamp is None else stamp * tick_s
            if last_s is not None:
                step_s = stamp_s - last_s
                self._time_s += step_s if 0 < step_s < longest_s else self._interval_s
            last_s = stamp_s
            yield self._time_s, frame

    def _decoded(self) -> Iterator[av.VideoFrame]:
        reached_s, read_to = 0.0, math.inf
        # Matroska's reader passes over damage without a word, and only the gap shows it.
        skips = self._container.format.name.startswith("matroska")
        try:
            # Sound counts towards the stated length, so every stream is followed to its end.
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                    skipped = skips and (packet.pos or 0) > read_to + SKIPPED_BYTES
                    if skipped and end_s > reached_s + SHORTFALL_S:
                        self._note_damage()
                    reached_s, read_to = max(reached_s, end_s), (packet.pos or 0) + packet.size
                if packet.size and packet.stream_index == self._stream.index:
                    yield from self._decode(packet)
        except (av.FFmpegError, IndexError):  # PyAV's IndexError: garbage read as a new stream
            self._note_damage()
        yield from self._decode(None)  # the frames still held back may show the splash
        if self.duration_s and reached_s < self.duration_s - SHORTFALL_S:
            self.damage = Fault.CUT_SHORT.format(self._time_s, self.duration_s)

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            self._note_damage()
            return []
        if (packet is not None and packet.is_corrupt) or any(frame.is_corrupt for frame in frames):
            self._note_damage()
        return frames

    def _note_damage(self) -> None:
        self.damage = self.damage or Fault.DAMAGED.format(self._time_s)

    def _stated_duration_s(self) -> float | None:
        stream, container = self._stream, self._container
        if container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # its duration shrinks with the file
        return container.duration / av.time_base if container.duration else None


def _open(path: Path) -> InputContainer:
    check_readable(path)
    try:
        return av.open(f"file:{path.absolute()}", container_options=_OPEN_OPTIONS)
    except av.FFmpegError:
        raise UnreadableVideo(Fault.NOT_VIDEO) from None


def _picture_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or (
        stream.disposition & av.stream.Disposition.attached_pic
    ):
        raise UnreadableVideo(Fault.NO_PICTURE)
    if stream.codec_context is None:
        raise UnreadableVideo(Fault.UNSUPPORTED)
    _check_size(stream.codec_context.width, stream.codec_context.height)
    return stream


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise UnreadableVideo(Fault.TOO_LARGE.format(width, height, MAX_SIDE_PX))


def _patches(pixels: np.ndarray) -> np.ndarray:
    """Means of 4x4 pixels, which lose compression noise but not a distant diver."""
    for _ in range(2):
        height, width = pixels.shape[:2]
        pixels = cv2.resize(pixels, (max(width // 2, 1), max(height // 2, 1)))
    return pixels


def _change(patches: np.ndarray, earlier: np.ndarray) -> float:
    return cv2.norm(patches, earlier, cv2.NORM_INF) if patches.shape == earlier.shape else math.inf
