"""One pass through a video's frames, timed as a player shows them, from any point in it.

Times are settled on the packets, so that a frame has the same time however it was reached.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av

from divescore.video.container import open_container, picture_stream
from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo

USUAL_RATE = 30
SHORTFALL_S = 0.5  # whole files end within this of the length in their header
JUMP_S = 10.0  # in a stream whose clock may restart, players close up a longer gap
REORDER_S, MOST_REORDERED = 0.5, 17  # how far, in time or in frames, one is stored from its place
SKIPPED_BYTES = 1000  # more than any heading between two packets
JOIN_PACKETS = 2  # a parser holds one packet back
MOST_HELD = 600  # packets that wait to see whether a later keyframe makes them needless

INDEXED = ("mov", "matroska", "avi")  # others are passed over packet by packet, undecoded
BROADCAST = ("mpegts", "mpeg")  # these state no length, and their clocks may restart


class Decoder:
    """Damage raises nothing: what can be decoded is given, and `damage` says where it began."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._container = open_container(path)
        try:
            self.stream = picture_stream(self._container)
        except UnreadableVideo:
            self.close()
            raise
        self.stream.codec_context.thread_count = threads
        self.stream.codec_context.thread_type = "AUTO"
        self._format = self._container.format.name.split(",")[0]
        self._tick_s = float(self.stream.time_base or 0)
        self.interval_s = 1 / float(self.stream.guessed_rate or USUAL_RATE)
        self.duration_s = self._stated_duration_s()
        self.origin: int | None = None  # the first frame's stamp, if it has one
        self.damage: str | None = None
        self._time_s, self._reached_s = -self.interval_s, 0.0

    def close(self) -> None:
        self._container.close()

    def frames(self, from_s: float = 0) -> Iterator[tuple[float, av.VideoFrame]]:
        """Frames and their times. Given `origin`, they start at the keyframe before `from_s`."""
        packets = self._packets()
        if from_s > 0 and self.origin is not None:
            packets = self._from_keyframe(self.origin + round(from_s / self._tick_s))
        for frame in self._decoded(packets):
            # AVI stores only the decoding order, so its presentation times are shuffled guesses.
            stamp = frame.dts if self._format == "avi" else frame.pts
            if self._time_s < 0 and self.origin is None:
                self.origin = stamp
            if stamp is None or self.origin is None:
                self._time_s += self.interval_s
            elif (time_s := (stamp - self.origin) * self._tick_s) > self._time_s:
                self._time_s = time_s
            else:
                self._time_s += self.interval_s / 2  # a stamp out of turn; later ones catch up
            yield self._time_s, frame

    def note_damage(self) -> None:
        self.damage = self.damage or Fault.DAMAGED.format(max(self._time_s, 0))

    def _from_keyframe(self, stamp: int) -> Iterator[av.Packet]:
        """The packets from the last keyframe that is shown by `stamp`."""
        early = stamp - round(REORDER_S / self._tick_s)
        if self._format == "avi":
            stamp = early
        if self._format in INDEXED:
            with suppress(av.FFmpegError):  # before the first keyframe, or with no index
                self._container.seek(early, stream=self.stream)
        packets, held = self._packets(), list[av.Packet]()
        for packet in packets:
            shown = packet.dts if packet.pts is None or self._format == "avi" else packet.pts
            if packet.is_keyframe and shown is not None and shown <= stamp:
                held.clear()
            held.append(packet)
            if (shown or 0) > stamp or len(held) > MOST_HELD:
                break
        yield from held
        del held
        yield from packets

    def _packets(self) -> Iterator[av.Packet]:
        """The picture's packets, on a clock that runs on where recordings were joined."""
        offset, latest = 0, None
        for packet in self._demuxed():
            if packet.pts is not None:
                if latest is None:
                    latest = packet.pts
                elif self._restarts(
                    (packet.pts + offset - latest) * self._tick_s, packet.is_keyframe
                ):
                    offset = latest + round(self.interval_s / self._tick_s) - packet.pts
                packet.pts += offset
                latest = max(latest, packet.pts)
            yield packet

    def _restarts(self, step_s: float, keyframe: bool) -> bool:
        """Whether this step from the latest time to a packet's is a new recording's start."""
        if self._format in BROADCAST and (step_s > JUMP_S or (keyframe and step_s <= 0)):
            return True
        return self._format != "mov" and -step_s > max(REORDER_S, MOST_REORDERED * self.interval_s)

    def _demuxed(self) -> Iterator[av.Packet]:
        reached_s, read_to, since_broken = 0.0, math.inf, 0
        try:
            # Sound counts towards the stated length, so every stream is followed to its end.
            for packet in self._container.demux(*[self.stream] * (self._format == "mov")):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                    # Matroska's reader passes over damage without a word; only the gap shows it.
                    skipped = (packet.pos or 0) > read_to + SKIPPED_BYTES
                    if self._format == "matroska" and skipped and end_s > reached_s + SHORTFALL_S:
                        self.note_damage()
                    reached_s, read_to = max(reached_s, end_s), (packet.pos or 0) + packet.size
                if packet.size and packet.stream_index == self.stream.index:
                    # Where two whole broadcast streams meet, their packet counters do not, and
                    # one of the last packets before the second's keyframe is flagged.
                    since_broken = 0 if packet.is_keyframe else since_broken
                    since_broken += packet.is_corrupt or since_broken > 0
                    if since_broken > JOIN_PACKETS:
                        self.note_damage()
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV's IndexError: garbage read as a new stream
            self.note_damage()
        if since_broken:
            self.note_damage()
        self._reached_s = reached_s

    def _decoded(self, packets: Iterator[av.Packet]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            yield from self._decode(packet)
        yield from self._decode(None)  # the frames still held back may show the splash
        stated_s = self._format not in BROADCAST and self.duration_s
        if stated_s and self._reached_s < stated_s - SHORTFALL_S:
            self.damage = Fault.CUT_SHORT.format(max(self._time_s, 0), stated_s)

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self.stream.codec_context.decode(packet)
        except av.FFmpegError:
            self.note_damage()
            return []
        if any(frame.is_corrupt for frame in frames):
            self.note_damage()
        return frames

    def _stated_duration_s(self) -> float | None:
        stream, container = self.stream, self._container
        if self._format == "avi" and stream.frames:
            return stream.frames * self._tick_s  # its duration shrinks with the file
        if self._format == "mov" and stream.duration:
            return stream.duration * self._tick_s  # a timecode's one packet spans the whole file
        return container.duration / av.time_base if container.duration else None
