"""A worker process: it reads one video at a time, and analyses the dives that it finds.

It holds no network, and asks its parent for that. So it starts quickly, takes little memory, and
a GPU can serve many workers in one batch.
"""

import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import fields
from functools import partial
from typing import Any

import cv2

from divescore.analyse.analysis import Analysis
from divescore.analyse.channel import Channel, Job, Message
from divescore.analyse.dive import analyse_dive, failed
from divescore.find import Proposal, find_proposals
from divescore.network import Model
from divescore.video import Frame, UnreadableVideo, Video

BURST_S = 2.0  # of video: dives that happen together are all proposed within this time
PROGRESS_S = 1.0  # of video, between reports
MOST_WAITING = 2  # dives, each of which holds its frames
AHEAD_FRAMES = 30  # enough to read on while the finder stops to search
FAILED = "divescore failed on this video ({}), which is a fault of its own: please report it"


def _ask(channel: Channel, part: str, argument: object) -> Any:
    channel.send(Message.QUESTION, part, argument)
    (answer,) = channel.receive()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _ahead(frames: Iterator[Frame], reader: Executor) -> Iterator[Frame]:
    coming = deque(reader.submit(next, frames, None) for _ in range(AHEAD_FRAMES))
    while frame := coming.popleft().result():
        coming.append(reader.submit(next, frames, None))
        yield frame


def _watch(video: Video, job: Job, channel: Channel) -> None:
    """One thread finds dives, and another analyses and reports them in turn. With cores to spare,
    a third reads the frames."""
    model = Model(*(partial(_ask, channel, part.name) for part in fields(Model)))
    room = threading.Semaphore(MOST_WAITING)
    burst: list[Future[Any]] = []
    reports: list[Future[None]] = []
    now_s = due_s = told_s = 0.0

    def work(waiting: list[Proposal]) -> Analysis | None:
        proposal = waiting.pop()  # so that its frames go with this call
        try:
            return analyse_dive(proposal, model, job.verified)
        except Exception:
            return failed(proposal)
        finally:
            room.release()

    def report(analyses: list[Future[Any]]) -> None:
        channel.send(Message.BURST, [analysis.result() for analysis in analyses])

    def frames() -> Iterator[Frame]:
        nonlocal burst, now_s, told_s
        decoded = video.frames(*job.window_s or ())
        for frame in _ahead(decoded, reader) if job.decoder_threads > 1 else decoded:
            now_s = frame.time_s
            if burst and now_s > due_s:
                reports.append(analyst.submit(report, burst))
                burst = []
            if now_s >= told_s + PROGRESS_S:
                told_s = now_s
                channel.send(Message.PROGRESS, now_s, video.duration_s)
            yield frame

    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as analyst:
        try:
            for proposal in find_proposals(frames()):
                room.acquire()
                burst.append(analyst.submit(work, [proposal]))
                due_s = now_s + BURST_S
                del proposal
        finally:
            reports.append(analyst.submit(report, burst))
    for sent in reports:
        sent.result()


def _do(job: Job, channel: Channel) -> None:
    try:
        with Video(job.path, job.decoder_threads) as video:
            _watch(video, job, channel)
        channel.send(Message.DONE, video.damage, True)
    except UnreadableVideo as error:
        channel.send(Message.DONE, str(error), False)
    except Exception as error:
        channel.send(Message.DONE, FAILED.format(type(error).__name__), False)


def serve() -> None:
    """Does jobs until the parent closes the channel."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    cv2.setNumThreads(1)  # small pictures gain nothing from its threads
    channel = Channel(os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # so that nothing a library prints gets on the channel
    try:
        while True:
            _do(channel.receive()[0], channel)
    except (EOFError, OSError):
        os._exit(0)
