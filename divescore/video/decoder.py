"""One pass through a video's frames, timed as a player shows them."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av

from divescore.video.faults import Fault
from divescore.video.packets import Packets
from divescore.video.skipping import MOST_GAP_S, Skipper


class Decoder:
    """Damage raises nothing: what can be decoded is given, and `damage` says where it began."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self.packets = Packets(path)
        self._codec = self.packets.stream.codec_context
        self._codec.thread_count, self._codec.thread_type = threads, "AUTO"
        self.origin: int | None = None  # the first frame's stamp, if it has one
        self.damage: str | None = None
        self._time_s, self._sought = -self.packets.interval_s, False

    def close(self) -> None:
        self.packets.close()

    def frames(
        self, from_s: float = 0, rough: bool = False
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        """Frames and their times. Given `origin`, they start at the keyframe before `from_s`.

        A `rough` pass leaves out what frames it can, down to 15 a second, and some smoothing.
        """
        interval_s, tick_s = self.packets.interval_s, self.packets.tick_s
        if rough:
            self._codec.options = {"skip_loop_filter": "all"}
        for frame in self._decoded(from_s, rough):
            # AVI stores only the decoding order, so its presentation times are shuffled guesses.
            stamp = frame.dts if self.packets.format == "avi" else frame.pts
            if self._time_s < 0 and self.origin is None:
                self.origin = stamp
            if stamp is None or self.origin is None:
                self._time_s += interval_s
            elif (time_s := (stamp - self.origin) * tick_s) > self._time_s:
                self._time_s = time_s
            else:
                self._time_s += interval_s / 2  # a stamp out of turn; later ones catch up
            self._sought &= self._time_s < from_s
            yield self._time_s, frame
        if self.packets.cut_short:
            self.damage = Fault.CUT_SHORT.format(max(self._time_s, 0), self.packets.duration_s or 0)

    def note_damage(self) -> None:
        if not self._sought:  # the first frames after a seek may refer to ones before it
            self.damage = self.damage or Fault.DAMAGED.format(max(self._time_s, 0))

    def _decoded(self, from_s: float, rough: bool) -> Iterator[av.VideoFrame]:
        packets, tick_s, skipper = self.packets.read(), self.packets.tick_s, Skipper()
        if from_s > 0 and self.origin is not None:
            packets = self.packets.read_from(self.origin + round(from_s / tick_s))
            self._sought = True
        losses, stamped = 0, self.packets.format != "avi"
        # The last, empty packet brings out the frames still held back, which may show the splash.
        for packet in chain(packets, [None]):
            if losses < self.packets.losses:
                losses = self.packets.losses
                self.note_damage()
            if packet and packet.pts is not None and self.origin is not None and stamped:
                time_s = (packet.pts - self.origin) * tick_s
                spared = time_s < from_s - MOST_GAP_S or (rough and skipper.spares(time_s))
                self._codec.skip_frame = "NONREF" if spared else "DEFAULT"
            yield from self._decode(packet)

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self.note_damage()
            return []
        if any(frame.is_corrupt for frame in frames):
            self.note_damage()
        return frames
