"""Videos in, analyses out: from the cache where it has them, and else from the workers."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue

from divescore.analyse.analysis import Analysis
from divescore.analyse.cache import Cache
from divescore.analyse.deduplicate import dives_of
from divescore.analyse.pool import Run, WorkerPool
from divescore.analyse.refusals import Refusal
from divescore.network.lazy import LazyNetwork
from divescore.network.weights import Stored

Progress = Callable[[Path, float, float | None], None]
"""Told a video, the seconds of it read, and its length if known. Called from other threads."""

WAKE_S = 0.2  # Windows delivers Ctrl-C only between waits
AHEAD = 4  # videos for each worker that may be analysed before their turn
# A player's time for a dive may be anywhere from its approach to its splash.
SEARCH_AROUND_S = 6.0


@dataclass
class VideoAnalysis:
    """Iterate it, once, for the dives in order. After that `fault` says why any was unread."""

    path: Path
    fault: str | None = None
    _queue: SimpleQueue[Analysis | BaseException | None] = field(default_factory=SimpleQueue)

    def __iter__(self) -> Iterator[Analysis]:
        while True:
            try:
                dive = self._queue.get(timeout=WAKE_S)
            except Empty:
                continue
            if dive is None:
                return
            if isinstance(dive, BaseException):
                raise dive
            yield dive


class Analyser:
    """The network is loaded, and workers are started, only when a video is not in the cache."""

    def __init__(
        self,
        weights: Stored,
        device: str = "auto",
        jobs: int | None = None,
        cache_folder: Path | None = None,
    ) -> None:
        self.model_id = weights.checksum()
        self.network = LazyNetwork(weights, device)
        self.pool = WorkerPool(self.network, jobs)
        self._cache = cache_folder and Cache(cache_folder, f"{self.model_id} {device}")

    def close(self) -> None:
        self.pool.close()

    def analyse(
        self, videos: Iterable[Path], progress: Progress | None = None, verified: bool = False
    ) -> Generator[VideoAnalysis, None, None]:
        """Each video in order, while later ones are being read. Closing it stops the work.

        If they are `verified`, a person saw dives in them, and no flight is rejected.
        """
        videos = list(videos)
        run = Run(self.pool, len(videos))
        threads = ThreadPoolExecutor(run.width)

        def start(video: Path) -> VideoAnalysis:
            result = VideoAnalysis(video)
            threads.submit(self._fill, result, self._dives(result, run, progress, verified))
            return result

        try:
            upcoming = map(start, videos)
            started = deque(islice(upcoming, AHEAD * run.width))
            while started:
                yield started.popleft()
                started.extend(islice(upcoming, 1))
            threads.shutdown()
        finally:
            run.stop()
            threads.shutdown(cancel_futures=True)
            if self._cache:
                self._cache.trim()

    def analyse_at(self, video: Path, time_s: float) -> Analysis | None:
        """The flight nearest a time at which a person saw a dive, however doubtful it seems."""
        run = Run(self.pool, 1)
        try:
            window_s = (max(time_s - SEARCH_AROUND_S, 0), time_s + SEARCH_AROUND_S)
            dives = dives_of(run.bursts(video, window_s=window_s, verified=True))
            gaps_s = [(abs(dive.entry_s - time_s), dive) for dive in dives if dive.entry_s]
        finally:
            run.stop()
        near = [pair for pair in gaps_s if pair[0] < SEARCH_AROUND_S / 2]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    def _fill(self, result: VideoAnalysis, dives: Iterator[Analysis]) -> None:
        try:
            for dive in dives:
                result._queue.put(dive)
            result._queue.put(None)
        except BaseException as error:
            result._queue.put(error)

    def _dives(
        self, result: VideoAnalysis, run: Run, progress: Progress | None, verified: bool
    ) -> Iterator[Analysis]:
        entry = self._cache and self._cache.entry(result.path, verified)
        if entry and (cached := entry.read()):
            dives, result.fault = cached
            yield from dives
            return
        bursts, dives = run.bursts(result.path, progress, verified=verified), []
        for dive in dives_of(bursts):
            dives.append(dive)
            yield dive
        result.fault = bursts.fault
        if entry and bursts.repeatable and all(d.refusal is not Refusal.FAILED for d in dives):
            entry.write(dives, result.fault)
