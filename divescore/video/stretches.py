"""The packets of one stretch of a video after another, undecoded, on the clock of its frames."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av

from divescore.video.container import open_container, picture_stream
from divescore.video.files import UnreadableVideo
from divescore.video.packets import BROADCAST, INDEXED, JUMP_S, REORDER_S, USUAL_RATE

INTERLEAVE_S = 2.0  # how far from its picture a file may store the sound
WORTH_SEEKING_S = 15.0


@dataclass(frozen=True)
class Timed:
    time_s: float
    packet: av.Packet


@dataclass(frozen=True)
class Stretch:
    """`pictures` are in the order of decoding, from a keyframe at or before `start_s`."""

    start_s: float
    pictures: list[Timed]
    sounds: list[Timed]


class Source:
    """An open video, to be asked for stretches in the order of their starts."""

    def __init__(self, path: Path) -> None:
        self._container = open_container(path)
        try:
            self.picture = picture_stream(self._container)
        except UnreadableVideo:
            self.close()
            raise
        # An iPhone adds spatial sound that has no decoder here, beside its stereo.
        self.sound = next(filter(_has_decoder, self._container.streams.audio), None)
        self._format = self._container.format.name.split(",")[0]
        self.interval_s = 1 / float(self.picture.guessed_rate or USUAL_RATE)
        self.tick_s = float(self.picture.time_base or 0)
        # AVI and raw streams tell only the order of decoding.
        self.stamped = self._format != "avi" and self.picture.start_time is not None
        self._origin_s = (self.picture.start_time or 0) * self.tick_s if self.stamped else 0
        self._packets, self._read_s = self._timed(), 0.0
        self._pictures: list[Timed] = []
        self._sounds: list[Timed] = []

    def close(self) -> None:
        self._container.close()

    def stretch(self, from_s: float, to_s: float) -> Stretch | None:
        """None if the file has no picture there."""
        if self._format in INDEXED and from_s > self._read_s + WORTH_SEEKING_S:
            with suppress(av.FFmpegError):
                stamp = round((self._origin_s + from_s - INTERLEAVE_S) / self.tick_s)
                self._container.seek(stamp, stream=self.picture)
                self._packets, self._pictures, self._sounds = self._timed(), [], []
        self._drop_before(from_s)
        while self._read_s < to_s + INTERLEAVE_S and (timed := next(self._packets, None)):
            if timed.packet.stream_index != self.picture.index:
                self._sounds.append(timed)
                continue
            self._pictures.append(timed)
            self._read_s = timed.time_s
            if timed.packet.is_keyframe:
                self._drop_before(from_s)
        pictures, latest_s = list[Timed](), -math.inf
        for timed in self._pictures:
            if timed.time_s > latest_s >= to_s:  # every frame up to the latest is here
                break
            # What is shown before the first keyframe leans on frames that are gone.
            if timed.time_s >= pictures[0].time_s if pictures else timed.packet.is_keyframe:
                pictures.append(timed)
                latest_s = max(latest_s, timed.time_s)
        shown_s = [each.time_s for each in pictures if each.time_s > from_s - self.interval_s / 2]
        if not shown_s or min(shown_s) > to_s:
            return None
        start_s = min(shown_s)
        sounds = [each for each in self._sounds if start_s - 0.05 <= each.time_s <= latest_s]
        return Stretch(start_s, pictures, sounds)

    def _drop_before(self, from_s: float) -> None:
        keys = (
            at
            for at, each in enumerate(self._pictures)
            if each.packet.is_keyframe and each.time_s < from_s + self.interval_s / 2
        )
        del self._pictures[: max(keys, default=0)]
        self._sounds = [each for each in self._sounds if each.time_s > from_s - REORDER_S]

    def _timed(self) -> Iterator[Timed]:
        """Each stream's clock runs on where recordings were joined. Damage ends the file."""
        offsets_s: dict[int, float] = {}
        due_s: dict[int, float] = {}
        with suppress(av.FFmpegError, IndexError):
            for packet in self._container.demux(*filter(None, (self.picture, self.sound))):
                if not packet.size:
                    continue
                index, tick_s = packet.stream_index, float(packet.time_base or 0)
                due, offset_s = due_s.get(index), offsets_s.get(index, -self._origin_s)
                stored_s = (due or 0) if packet.dts is None else packet.dts * tick_s + offset_s
                restarts = due is not None and not -REORDER_S < stored_s - due < JUMP_S
                if self._format in BROADCAST and due is not None and restarts:
                    offset_s, stored_s = offset_s + due - stored_s, due
                offsets_s[index] = offset_s
                due_s[index] = stored_s + ((packet.duration or 0) * tick_s or self.interval_s)
                if self.stamped and packet.pts is not None:
                    yield Timed(packet.pts * tick_s + offset_s, packet)
                else:
                    yield Timed(stored_s, packet)


def _has_decoder(stream: av.AudioStream) -> bool:
    return stream.codec_context is not None and bool(stream.codec_context.sample_rate)
