"""A worker process: it reads one video at a time, and studies the dives that it finds.

It holds no network, and asks its parent for that. So it starts quickly, takes little memory, and
a GPU can serve many workers in one batch.
"""

import os
import pickle
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import IO, Any

import cv2

from divescore.find import Sighting, find_sightings
from divescore.network import Senses
from divescore.video import Frame, UnreadableVideo, Video

BURST_S = 2.0  # of video: dives that happen together are all proposed within this time
PROGRESS_S = 1.0  # of video, between reports
MOST_WAITING = 2  # dives, each of which holds its frames
AHEAD_FRAMES = 30  # enough to read on while the finder stops to search


@dataclass(frozen=True)
class Job:
    path: Path
    work: Callable[[Sighting, Senses], Any]
    decoder_threads: int


class News(Enum):
    """What a worker tells its parent. Only a question is answered."""

    QUESTION = auto()  # a field of `Senses`, and its argument
    PROGRESS = auto()  # seconds read, and the video's length if known
    BURST = auto()  # the results for dives that may overlap
    DONE = auto()  # why some or all of the file could not be read, or None
    FAILED = auto()  # an exception


class Line:
    """One end of the pipes between a parent and its own worker."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.Lock()

    def send(self, *message: object) -> None:
        with self._lock:
            pickle.dump(message, self._outgoing, pickle.HIGHEST_PROTOCOL)
            self._outgoing.flush()

    def receive(self) -> tuple[Any, ...]:
        return pickle.load(self._incoming)


def _ask(line: Line, sense: str, argument: object) -> Any:
    line.send(News.QUESTION, sense, argument)
    return line.receive()[0]


def _ahead(frames: Iterator[Frame], reader: Executor) -> Iterator[Frame]:
    coming = deque(reader.submit(next, frames, None) for _ in range(AHEAD_FRAMES))
    while frame := coming.popleft().result():
        coming.append(reader.submit(next, frames, None))
        yield frame


def _watch(video: Video, job: Job, line: Line) -> None:
    """One thread finds dives, and another studies and reports them in turn. With cores to spare,
    a third reads the frames."""
    senses = Senses(*(partial(_ask, line, sense.name) for sense in fields(Senses)))
    room = threading.Semaphore(MOST_WAITING)
    burst: list[Future[Any]] = []
    reports: list[Future[None]] = []
    now_s = due_s = told_s = 0.0

    def work(sighting: list[Sighting]) -> Any:
        try:
            return job.work(sighting.pop(), senses)  # popped, so that its frames go with this call
        finally:
            room.release()

    def report(studies: list[Future[Any]]) -> None:
        line.send(News.BURST, [study.result() for study in studies])

    def frames() -> Iterator[Frame]:
        nonlocal burst, now_s, told_s
        for frame in _ahead(video.frames(), reader) if job.decoder_threads > 1 else video.frames():
            now_s = frame.time_s
            if burst and now_s > due_s:
                reports.append(student.submit(report, burst))
                burst = []
            if now_s >= told_s + PROGRESS_S:
                told_s = now_s
                line.send(News.PROGRESS, now_s, video.duration_s)
            yield frame

    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as student:
        try:
            for sighting in find_sightings(frames()):
                room.acquire()
                burst.append(student.submit(work, [sighting]))
                due_s = now_s + BURST_S
                del sighting
        finally:
            reports.append(student.submit(report, burst))
    for sent in reports:
        sent.result()


def _do(job: Job, line: Line) -> None:
    try:
        with Video(job.path, job.decoder_threads) as video:
            _watch(video, job, line)
        line.send(News.DONE, video.damage)
    except UnreadableVideo as error:
        line.send(News.DONE, str(error))
    except Exception as error:
        error.add_note(traceback.format_exc())
        line.send(News.FAILED, error)


def serve() -> None:
    """Does jobs until the parent closes the line."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    cv2.setNumThreads(1)  # small pictures gain nothing from its threads
    line = Line(os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # so that nothing a library prints gets on the line
    try:
        while True:
            _do(line.receive()[0], line)
    except (EOFError, OSError):
        os._exit(0)
