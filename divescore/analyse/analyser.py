"""Videos in, analyses out: from the cache where it has them, and else from the workers."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from divescore.analyse.analysis import Analysis
from divescore.analyse.cache import Cache
from divescore.analyse.channel import Ending
from divescore.analyse.deduplicate import dives_of
from divescore.analyse.feed import Feed
from divescore.analyse.pieces import pieces_of
from divescore.analyse.pool import WorkerPool
from divescore.analyse.refusals import Refusal
from divescore.analyse.run import Burst, Run
from divescore.network.lazy import LazyNetwork
from divescore.network.weights import Stored

Progress = Callable[[Path, float, float | None], None]
"""Told a video, the seconds of it read, and its length if known. Called from other threads."""

AHEAD = 4  # videos for each worker that may be analysed before their turn
SEARCH_AROUND_S = 3.0  # a player's time for a dive may be anywhere from its approach to its splash


@dataclass
class VideoAnalysis:
    """Iterate it, once, for the dives in order. After that `fault` says why any was unread."""

    path: Path
    fault: str | None = None
    _dives: Iterable[Analysis] = ()

    def __iter__(self) -> Iterator[Analysis]:
        return iter(self._dives)


class Analyser:
    """The network is loaded, and workers are started, only when a video is not in the cache.

    Several threads may use it at once. Each call has workers of its own, so that a quick one
    never waits behind a long one.
    """

    def __init__(
        self,
        weights: Stored,
        device: str = "auto",
        jobs: int | None = None,
        cache_folder: Path | None = None,
    ) -> None:
        self.model_id = weights.checksum()
        self.network = LazyNetwork(weights, device)
        self.pool = WorkerPool(jobs)
        self._cache = cache_folder and Cache(cache_folder, f"{self.model_id} {device}")
        self._runs: set[Run] = set()
        self._lock = threading.RLock()  # the collector may close a run while this is held

    def close(self) -> None:
        """Ends the workers. Calls that are under way in other threads raise DivescoreError."""
        with self._lock:
            runs = list(self._runs)
        for run in runs:
            run.stop()
        self.pool.close()

    def analyse(
        self, videos: Iterable[Path], progress: Progress | None = None, verified: bool = False
    ) -> Generator[VideoAnalysis]:
        """Each video in order, while later ones are being read. Closing it stops the work.

        If they are `verified`, a person saw dives in them, and no flight is rejected.
        """
        videos = list(videos)

        def start(video: Path) -> VideoAnalysis:
            result = VideoAnalysis(video)
            result._dives = Feed(threads, self._dives(result, run, progress, verified))
            return result

        with self._run(len(videos)) as run:
            # One more than the workers, so that the next video is ready when one comes free.
            threads = ThreadPoolExecutor(run.width + 1)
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
        piece = (max(time_s - SEARCH_AROUND_S, 0), time_s + SEARCH_AROUND_S)
        with self._run(1) as run:
            dives = dives_of(_bursts(run.read(video, [piece], verified=True), []))
            gaps_s = [(abs(dive.entry_s - time_s), dive) for dive in dives if dive.entry_s]
        near = [pair for pair in gaps_s if pair[0] < SEARCH_AROUND_S]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    @contextmanager
    def _run(self, videos: int) -> Iterator[Run]:
        run = Run(self.pool, self.network, videos)
        with self._lock:
            self._runs.add(run)
        try:
            yield run
        finally:
            run.stop()
            run.join()
            with self._lock:
                self._runs.remove(run)

    def _dives(
        self, result: VideoAnalysis, run: Run, progress: Progress | None, verified: bool
    ) -> Iterator[Analysis]:
        video = result.path
        entry = self._cache and self._cache.entry(video, verified, run.check)
        if entry and (cached := entry.read()):
            run.expect(-1)
            dives, result.fault = cached
            yield from dives
            return
        read = run.read(video, pieces_of(video), verified, progress and partial(progress, video))
        dives, endings = [], list[Ending]()
        for dive in dives_of(_bursts(read, endings)):
            dives.append(dive)
            yield dive
        result.fault = next((ending.fault for ending in endings if ending.fault), None)
        repeatable = all(ending.repeatable for ending in endings)
        if entry and repeatable and all(dive.refusal is not Refusal.FAILED for dive in dives):
            entry.write(dives, result.fault)


def _bursts(read: Iterable[Burst | Ending], endings: list[Ending]) -> Iterator[Burst]:
    for item in read:
        if isinstance(item, Ending):
            endings.append(item)
        else:
            yield item
