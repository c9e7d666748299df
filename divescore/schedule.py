"""Keeps the cores busy: files are read and their dives studied side by side, and given in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Generic, TypeVar

import cv2
import torch

from divescore.find import Sighting, find_sightings
from divescore.network.model import usable_cores
from divescore.video import Frame, UnreadableVideo, Video

T = TypeVar("T")
Progress = Callable[[Path, float, float | None], None]
"""Told a video, the seconds of it read, and its length if known. Called from worker threads."""

# Each reader holds seconds of frames and a decoder, and each waiting dive its frames.
MOST_READERS, MOST_WORKERS = 2, 4
BURST_S = 2.0  # of video: dives that happen together are all proposed within this time


@dataclass
class Viewing(Generic[T]):
    """One video's results. `unreadable` and `damage` are set once `bursts` has run out."""

    path: Path
    unreadable: str | None = None
    damage: str | None = None
    queue: SimpleQueue[list[Future[T]] | BaseException | None] = field(default_factory=SimpleQueue)

    def bursts(self) -> Iterator[list[T]]:
        """Results in time order, those of dives that may overlap in one list."""
        while (burst := self.queue.get()) is not None:
            if isinstance(burst, BaseException):
                raise burst
            yield [future.result() for future in burst]


class _Run(Generic[T]):
    def __init__(
        self, work: Callable[[Sighting], T], files: int, progress: Progress | None
    ) -> None:
        cores = usable_cores()
        self.work, self.progress = work, progress
        self.readers = ThreadPoolExecutor(min(cores, MOST_READERS))
        self.decoder_threads = min(max(cores // min(files, MOST_READERS), 1), 4)
        workers = min(cores, MOST_WORKERS)
        share = max(cores // min(files, workers), 1)
        self.workers = ThreadPoolExecutor(workers, "", torch.set_num_threads, (share,))
        self.room = threading.Semaphore(workers + 1)
        self.stopped = threading.Event()

    def start(self, path: Path) -> Viewing[T]:
        viewing: Viewing[T] = Viewing(path)
        self.readers.submit(self._read, viewing)
        return viewing

    def _read(self, viewing: Viewing[T]) -> None:
        try:
            with Video(viewing.path, self.decoder_threads) as video:
                self._propose(video, viewing)
                viewing.damage = video.damage
        except UnreadableVideo as error:
            viewing.unreadable = str(error)
        except BaseException as error:
            viewing.queue.put(error)
        viewing.queue.put(None)

    def _propose(self, video: Video, viewing: Viewing[T]) -> None:
        burst: list[Future[T]] = []
        now_s = due_s = 0.0

        def frames() -> Iterator[Frame]:
            nonlocal burst, now_s
            for frame in video.frames():
                if self.stopped.is_set():
                    return
                now_s = frame.time_s
                if burst and now_s > due_s:
                    viewing.queue.put(burst)
                    burst = []
                if self.progress:
                    self.progress(viewing.path, now_s, video.duration_s)
                yield frame

        try:
            for sighting in find_sightings(frames()):
                self.room.acquire()
                burst.append(self.workers.submit(self._work, [sighting]))
                due_s = now_s + BURST_S
        finally:
            viewing.queue.put(burst)

    def _work(self, sighting: list[Sighting]) -> T:
        try:
            return self.work(sighting.pop())  # popped, so that its frames go with this call
        finally:
            self.room.release()

    def stop(self) -> None:
        self.stopped.set()
        self.readers.shutdown(cancel_futures=True)
        self.workers.shutdown(cancel_futures=True)


def view(
    videos: Sequence[Path], work: Callable[[Sighting], T], progress: Progress | None = None
) -> Generator[Viewing[T], None, None]:
    """Does `work` on every proposed dive. Take each viewing's bursts before the next viewing."""
    threads = cv2.getNumThreads(), torch.get_num_threads()
    cv2.setNumThreads(1)  # small pictures gain nothing from its threads
    run = _Run(work, max(len(videos), 1), progress)
    try:
        upcoming = map(run.start, videos)
        started = deque(islice(upcoming, 2 * MOST_WORKERS))
        while started:
            yield started.popleft()
            started.extend(islice(upcoming, 1))
    finally:
        run.stop()
        cv2.setNumThreads(threads[0])
        torch.set_num_threads(threads[1])
