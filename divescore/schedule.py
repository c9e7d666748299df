"""Keeps the cores busy: worker processes take a video each, and results are given in order."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Generic, TypeVar

import torch

from divescore.find import Sighting
from divescore.network import Senses
from divescore.notes import Note
from divescore.worker import Job, Line, News

T = TypeVar("T")
Progress = Callable[[Path, float, float | None], None]
"""Told a video, the seconds of it read, and its length if known. Called from other threads."""

MOST_WORKERS = 16
# A long or 4K file holds several times a clip's memory, so fewer are read at once, each by more
# decoder threads.
LARGE_BYTES, CORES_A_LARGE_FILE = 20_000_000, 4
MOST_DECODER_THREADS = 8  # each holds its own frames
_WORKER_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # Without these, glibc returns each freed frame to the system and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 22),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 26),
}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Viewing(Generic[T]):
    """One video's results. Once `bursts` has run out, `fault` says why any of it was unread."""

    path: Path
    fault: str | None = None
    queue: SimpleQueue[list[T] | BaseException | None] = field(default_factory=SimpleQueue)

    def bursts(self) -> Iterator[list[T]]:
        """Results in time order, those of dives that may overlap in one list."""
        while (burst := self.queue.get()) is not None:
            if isinstance(burst, BaseException):
                raise burst
            yield burst


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes its pipes, and waits
        pass


class _Worker:
    """Not multiprocessing's: that would run a user's script again in each worker."""

    def __init__(self) -> None:
        settings = _WORKER_SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from divescore.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            start_new_session=True,
        )
        assert self.process.stdout and self.process.stdin
        self.line = Line(self.process.stdout, self.process.stdin)
        weakref.finalize(self, _end, self.process)


class Crew:
    """Workers that use one network. They are started when needed, and kept for the next run."""

    def __init__(self, senses: Senses, cores: int | None = None) -> None:
        self.senses, self.cores = senses, cores or usable_cores()
        self.idle: deque[_Worker] = deque()

    def view(
        self,
        videos: Sequence[Path],
        work: Callable[[Sighting, Senses], T],
        progress: Progress | None = None,
    ) -> Generator[Viewing[T], None, None]:
        """Does `work` on every proposed dive. Take a viewing's bursts before the next viewing."""
        threads = torch.get_num_threads()
        run = _Run(self, work, max(len(videos), 1), progress)
        try:
            upcoming = map(run.start, videos)
            started = deque(islice(upcoming, 4 * run.width))
            while started:
                yield started.popleft()
                started.extend(islice(upcoming, 1))
        finally:
            run.stop()
            torch.set_num_threads(threads)


class _Run(Generic[T]):
    """A thread for each worker, which answers its questions."""

    def __init__(
        self,
        crew: Crew,
        work: Callable[[Sighting, Senses], T],
        files: int,
        progress: Progress | None,
    ) -> None:
        self.crew, self.work, self.progress = crew, work, progress
        self.width = min(crew.cores, MOST_WORKERS, files)
        self.large_width = min(max(crew.cores // CORES_A_LARGE_FILE, 2), self.width)
        self.large_turn = threading.Semaphore(self.large_width)
        share = crew.cores // self.width
        self.threads = ThreadPoolExecutor(self.width, "", torch.set_num_threads, (share,))
        self.busy: set[_Worker] = set()
        self.stopped, self.lock = False, threading.Lock()

    def start(self, path: Path) -> Viewing[T]:
        viewing: Viewing[T] = Viewing(path)
        self.threads.submit(self._view, viewing)
        return viewing

    def _view(self, viewing: Viewing[T]) -> None:
        path, large = viewing.path.absolute(), False
        with suppress(OSError):  # the worker will say what is wrong
            large = path.stat().st_size > LARGE_BYTES
        decoders = self.crew.cores // (self.large_width if large else self.width)
        try:
            with self.large_turn if large else nullcontext():
                self._employ(Job(path, self.work, min(decoders, MOST_DECODER_THREADS)), viewing)
        except BaseException as error:
            viewing.queue.put(error)
        viewing.queue.put(None)

    def _employ(self, job: Job, viewing: Viewing[T]) -> None:
        with self.lock:
            if self.stopped:
                return
            worker = self.crew.idle.pop() if self.crew.idle else _Worker()
            self.busy.add(worker)
        try:
            viewing.fault = self._attend(worker.line, job, viewing)
        except (EOFError, OSError, pickle.UnpicklingError):
            viewing.fault = Note.CRASHED
        with self.lock:
            self.busy.remove(worker)
            if viewing.fault != Note.CRASHED and not self.stopped:
                self.crew.idle.append(worker)

    def _attend(self, line: Line, job: Job, viewing: Viewing[T]) -> str | None:
        line.send(job)
        while True:
            match line.receive():
                case News.QUESTION, sense, argument:
                    line.send(getattr(self.crew.senses, sense)(argument))
                case News.PROGRESS, read_s, length_s if self.progress:
                    self.progress(viewing.path, read_s, length_s)
                case News.BURST, results:
                    viewing.queue.put(results)
                case News.DONE, fault:
                    return fault
                case News.FAILED, error:
                    raise error

    def stop(self) -> None:
        with self.lock:
            self.stopped = True
            for worker in self.busy:
                worker.process.kill()
        self.threads.shutdown(cancel_futures=True)
