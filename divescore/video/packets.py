"""A video's packets, from any point in it, on one clock.

Times are settled here and not on frames, so that a frame has the same time however it is reached.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import av

from divescore.video.container import open_container, picture_stream
from divescore.video.files import UnreadableVideo

USUAL_RATE = 30
SHORTFALL_S = 0.5  # whole files end within this of the length in their header
JUMP_S = 10.0  # in a stream whose clock may restart, players close up a longer gap
REORDER_S, MOST_REORDERED = 0.5, 17  # how far, in time or in frames, one is stored from its place
SKIPPED_BYTES = 1000  # more than any heading between two packets
JOIN_PACKETS = 2  # a parser holds one packet back
MOST_HELD = 600  # packets between keyframes, beyond which seeking saves little

INDEXED = ("mov", "matroska", "avi")  # others are passed over packet by packet, undecoded
BROADCAST = ("mpegts", "mpeg")  # these state no length, and their clocks may restart


@lru_cache(maxsize=16)
def _landmarks(*file: object) -> dict[int, tuple[int, int]]:
    """The index that a transport stream lacks, filled in as it is read: for the stamp of each
    keyframe, its place in the file and what had been added to the clock by then."""
    return {}


class Packets:
    """To be read once."""

    def __init__(self, path: Path) -> None:
        self._container = open_container(path)
        try:
            self.stream = picture_stream(self._container)
        except UnreadableVideo:
            self.close()
            raise
        self.format = self._container.format.name.split(",")[0]
        self.tick_s = float(self.stream.time_base or 0)
        self.interval_s = 1 / float(self.stream.guessed_rate or USUAL_RATE)
        self.duration_s = self._stated_duration_s()
        self.losses = 0  # places so far at which packets were missing
        self.cut_short = False  # known once the last packet is out
        self._landmarks = {}
        if self.format == "mpegts":
            status = path.stat()
            self._landmarks = _landmarks(path.absolute(), status.st_size, status.st_mtime_ns)

    def close(self) -> None:
        self._container.close()

    def seekable(self) -> bool:
        """Whether any point can be reached quickly. Asking uses up the first packets."""
        keyframes = (packet for packet in islice(self.read(), MOST_HELD) if packet.is_keyframe)
        return self.format in (*INDEXED, "mpegts") and len(list(islice(keyframes, 2))) == 2

    def read(self, offset: int = 0) -> Iterator[av.Packet]:
        """The picture's packets, on a clock that runs on where recordings were joined."""
        latest = None
        for packet in self._demuxed():
            if packet.pts is not None:
                if latest is None:
                    latest = packet.pts + offset
                elif self._restarts(packet.pts + offset - latest, packet.is_keyframe):
                    offset = latest + round(self.interval_s / self.tick_s) - packet.pts
                packet.pts += offset
                latest = max(latest, packet.pts)
                if self.format == "mpegts" and packet.is_keyframe and packet.pos:
                    self._landmarks[packet.pts] = packet.pos, offset
            yield packet

    def read_from(self, stamp: int) -> Iterator[av.Packet]:
        """The packets from the last keyframe that is shown by `stamp`."""
        early = stamp - round(REORDER_S / self.tick_s)
        if self.format == "avi":
            stamp = early
        packets, held = self.read(self._seek(early)), list[av.Packet]()
        for packet in packets:
            shown = packet.dts if packet.pts is None or self.format == "avi" else packet.pts
            if packet.is_keyframe and shown is not None and shown <= stamp:
                held.clear()
            held.append(packet)
            if (shown or 0) > stamp or len(held) > MOST_HELD:
                break
        yield from held
        del held
        yield from packets

    def _seek(self, stamp: int) -> int:
        """Moves to somewhere before `stamp`, and gives what is added to the clock there."""
        if passed := [landmark for landmark in list(self._landmarks) if landmark <= stamp]:
            place, offset = self._landmarks[max(passed)]
            self._container.seek(place, unsupported_byte_offset=True)
            next(self._demuxed(), None)  # as far as the next table of streams, which may be new
            self._container.seek(place, unsupported_byte_offset=True)
            return offset
        if self.format in INDEXED:
            with suppress(av.FFmpegError):  # before the first keyframe, or with no index
                self._container.seek(stamp, stream=self.stream)
        return 0

    def _restarts(self, step: int, keyframe: bool) -> bool:
        """Whether this step from the latest stamp to a packet's is a new recording's start."""
        step_s = step * self.tick_s
        if self.format in BROADCAST and (step_s > JUMP_S or (keyframe and step_s <= 0)):
            return True
        return self.format != "mov" and -step_s > max(REORDER_S, MOST_REORDERED * self.interval_s)

    def _demuxed(self) -> Iterator[av.Packet]:
        reached_s, read_to, since_broken, place = 0.0, math.inf, 0, 0
        # Where only the whole file's length is stated, its sound may be what reaches the end.
        streams = [self.stream] if self.format == "mov" else []
        try:
            for packet in self._container.demux(*streams):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end_s = float((stamp + (packet.duration or 0)) * packet.time_base)
                    # Matroska's reader passes over damage without a word; only the gap shows it.
                    skipped = (packet.pos or 0) > read_to + SKIPPED_BYTES
                    if self.format == "matroska" and skipped and end_s > reached_s + SHORTFALL_S:
                        self.losses += 1
                    reached_s, read_to = max(reached_s, end_s), (packet.pos or 0) + packet.size
                if packet.size and packet.stream_index == self.stream.index:
                    # The last packet under a number that has gone out of use comes at the very end.
                    if self.format == "mpegts" and (packet.pos or place) < place:
                        continue
                    place = packet.pos or place
                    # Where two whole broadcast streams meet, their packet counters do not, and
                    # one of the last packets before the second's keyframe is flagged.
                    since_broken = 0 if packet.is_keyframe else since_broken
                    since_broken += packet.is_corrupt or since_broken > 0
                    if since_broken > JOIN_PACKETS:
                        self.losses += 1
                    yield packet
        except av.FFmpegError, IndexError:  # PyAV's IndexError: garbage read as a new stream
            self.losses += 1
        if since_broken:
            self.losses += 1
        if self.duration_s and self.format not in BROADCAST:
            self.cut_short = reached_s < self.duration_s - SHORTFALL_S

    def _stated_duration_s(self) -> float | None:
        stream, container = self.stream, self._container
        if self.format == "avi" and stream.frames:
            return stream.frames * self.tick_s  # its duration shrinks with the file
        if self.format == "mov" and stream.duration:
            return stream.duration * self.tick_s  # a timecode's one packet spans the whole file
        return container.duration / av.time_base if container.duration else None
