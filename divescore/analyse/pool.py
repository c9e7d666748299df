"""Worker processes that take a video each, and the threads that answer them from one network."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from divescore.analyse.analysis import Analysis
from divescore.analyse.channel import Channel, Job, Message
from divescore.errors import DivescoreError
from divescore.network.lazy import LazyNetwork

MOST_WORKERS = 16
# A long or 4K file holds several times a clip's memory, so fewer are read at once, each by more
# decoder threads.
LARGE_BYTES, CORES_A_LARGE_FILE = 20_000_000, 4
MOST_DECODER_THREADS = 8  # each holds its own frames
CRASHED = "reading it stopped abruptly: it may be damaged, or memory may have run out"
_WORKER_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # Without these, glibc returns each freed frame to the system and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 22),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 26),
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes its pipes, and waits
        pass


class _Worker:
    """Not multiprocessing's: that would run a user's script again in each worker."""

    def __init__(self) -> None:
        settings = _WORKER_SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from divescore.analyse.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            start_new_session=True,
        )
        assert self.process.stdout and self.process.stdin
        self.channel = Channel(self.process.stdout, self.process.stdin)
        self.end = weakref.finalize(self, _end, self.process)


class WorkerPool:
    """Workers are started when needed, and kept for the next run."""

    def __init__(self, network: LazyNetwork, cores: int | None = None) -> None:
        self.network, self.cores = network, cores or usable_cores()
        self.idle: list[_Worker] = []

    def take(self) -> _Worker:
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                worker.end()
            return worker
        return _Worker()

    def close(self) -> None:
        while self.idle:
            self.idle.pop().end()


class Run:
    """Shares the pool's cores among some videos, of which `width` are read at once."""

    def __init__(self, pool: WorkerPool, videos: int) -> None:
        self.pool = pool
        self.width = min(pool.cores, MOST_WORKERS, max(videos, 1))
        self._large_width = min(max(pool.cores // CORES_A_LARGE_FILE, 2), self.width)
        self._large_turn = threading.Semaphore(self._large_width)
        self._busy: set[_Worker] = set()
        self._stopped, self._lock = False, threading.Lock()

    def bursts(
        self,
        video: Path,
        progress: Callable[[Path, float, float | None], None] | None = None,
        window_s: tuple[float, float] | None = None,
        verified: bool = False,
    ) -> "Bursts":
        large = False
        with suppress(OSError):  # the worker will say what is wrong
            large = video.stat().st_size > LARGE_BYTES
        decoders = self.pool.cores // (self._large_width if large else self.width)
        job = Job(video.absolute(), min(decoders, MOST_DECODER_THREADS), window_s, verified)
        return Bursts(self, job, large, progress and partial(progress, video))

    @contextmanager
    def worker(self, large: bool) -> Iterator[_Worker]:
        """It goes back to the pool only if its job ends in good order."""
        with self._large_turn if large else nullcontext():
            with self._lock:
                if self._stopped:
                    raise EOFError
                worker = self.pool.take()
                self._busy.add(worker)
            try:
                yield worker
            except BaseException:
                worker.end()
                raise
            with self._lock:
                self._busy.remove(worker)
                if not self._stopped:
                    self.pool.idle.append(worker)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.process.kill()


class Bursts:
    """One video's analyses in time order, those of dives that may overlap in one list."""

    def __init__(
        self, run: Run, job: Job, large: bool, progress: Callable[..., None] | None
    ) -> None:
        self._run, self._job, self._large, self._progress = run, job, large, progress
        self.fault: str | None = None  # why some or all of the video was not read
        self.repeatable = False  # whether another reading would end the same way

    def __iter__(self) -> Iterator[list[Analysis | None]]:
        try:
            with self._run.worker(self._large) as worker:
                yield from self._attend(worker.channel)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.fault = CRASHED

    def _attend(self, channel: Channel) -> Iterator[list[Analysis | None]]:
        channel.send(self._job)
        # Loaded while the worker starts and reads, before it has a question.
        model = self._run.pool.network.model(threads=self._run.pool.cores // self._run.width)
        while True:
            match channel.receive():
                case Message.QUESTION, part, argument:
                    try:
                        answer = getattr(model, part)(argument)
                    except DivescoreError:
                        raise
                    except Exception as error:  # it costs that dive alone
                        answer = RuntimeError(repr(error))
                    channel.send(answer)
                case Message.PROGRESS, read_s, length_s if self._progress:
                    self._progress(read_s, length_s)
                case Message.BURST, analyses:
                    yield analyses
                case Message.DONE, fault, repeatable:
                    self.fault, self.repeatable = fault, repeatable
                    return
