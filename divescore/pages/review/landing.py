"""Tells when a video that is landing in a watched folder has all arrived."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from divescore.output.clip_tags import without_own_clips
from divescore.video import UnreadableVideo, Video, list_videos

STILL_S = 1.0  # without a change to its size or time
GIVE_UP_S = 120.0  # a file that has not changed for this long is damaged, and not on its way
END_S, GLANCE_PX = 2.0, 64

Stamp = tuple[int, int]


def is_whole(path: Path) -> bool:
    """Whether it opens, and its end is there. Only that is decoded."""
    with suppress(UnreadableVideo), Video(path) as video:
        ending = video.full_frames(max((video.duration_s or 0) - END_S, 0), math.inf, GLANCE_PX)
        return sum(1 for _ in ending) > 0 and not video.damage
    return False


class Landing:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._since: dict[Path, tuple[Stamp, float]] = {}
        self._given: dict[Path, Stamp] = {}
        self._unfinished: dict[Path, Stamp] = {}
        self._first = True
        self.waiting: list[Path] = []

    def arrived(self) -> list[Path]:
        """The videos that are whole, and are new or changed since they were last given."""
        whole: list[Path] = []
        self.waiting = []
        for path, stamp, still_s in self._pending():
            ready = still_s > GIVE_UP_S
            if not ready and still_s > STILL_S and self._unfinished.get(path) != stamp:
                ready = is_whole(path)
                self._unfinished[path] = stamp
            (whole if ready else self.waiting).append(path)
            if ready:
                self._given[path] = stamp
        self._first = False
        return without_own_clips(whole, [*self._given, *self.waiting])

    def _pending(self) -> Iterator[tuple[Path, Stamp, float]]:
        for path in filter(Path.is_file, list_videos(self._paths)):
            with suppress(OSError):
                status = path.stat()
                stamp, now = (status.st_size, status.st_mtime_ns), time.monotonic()
                if path not in self._since or self._since[path][0] != stamp:
                    # Only what was here from the start is timed by the disk's own clock.
                    age_s = time.time() - max(status.st_mtime, status.st_ctime)
                    self._since[path] = stamp, now - max(age_s, 0) * self._first
                if self._given.get(path) != stamp:
                    yield path, stamp, now - self._since[path][1]
