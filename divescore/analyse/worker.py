"""A worker process: it reads one piece of video at a time, and analyses the dives that it finds.

It holds no network, and asks its parent for that. So it starts quickly, takes little memory, and
a GPU can serve many workers in one batch.
"""

import os
from dataclasses import fields, replace
from functools import partial
from typing import Any

import cv2

from divescore.analyse.analysis import Analysis
from divescore.analyse.channel import Channel, Ending, Job, Message
from divescore.analyse.dive import analyse_dive, failed
from divescore.analyse.scan import scan
from divescore.find import Proposal
from divescore.network import Model
from divescore.video import UnreadableVideo, Video
from divescore.video.picture import LONG_SIDE_PX

BURST_S = 2.0  # of video: dives that happen together are all proposed within this time
PROGRESS_S = 1.0  # of video, between reports
FAILED = "divescore failed on this video ({}), which is a fault of its own: please report it"


def _ask(channel: Channel, part: str, argument: object) -> Any:
    channel.send(Message.QUESTION, part, argument)
    (answer,) = channel.receive()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _analyse(proposal: Proposal, model: Model, verified: bool) -> Analysis | None:
    """Its place and scale are those of the small picture, in which dives are told apart."""
    try:
        found = analyse_dive(proposal, model, verified)
    except Exception:
        found = failed(proposal)
    shrink = min(LONG_SIDE_PX / max(proposal.frames[0].pixels.shape[:2]), 1)
    return found and replace(
        found, place_px=found.place_px * shrink, px_per_m=found.px_per_m * shrink
    )


def _watch(video: Video, job: Job, channel: Channel) -> None:
    model = Model(*(partial(_ask, channel, part.name) for part in fields(Model)))
    burst: list[Analysis | None] = []
    now_s = due_s = told_s = job.piece[0]

    def reached(time_s: float) -> None:
        nonlocal burst, now_s, told_s
        now_s = time_s
        if burst and now_s > due_s:
            channel.send(Message.BURST, burst)
            burst = []
        if now_s >= told_s + PROGRESS_S:
            told_s = now_s
            channel.send(Message.PROGRESS, min(now_s, job.piece[1]), video.duration_s)

    try:
        for proposal in scan(video, job.piece, reached):
            burst.append(_analyse(proposal, model, job.verified))
            due_s = now_s + BURST_S
            del proposal  # or its frames would stay until the next dive
    finally:
        channel.send(Message.BURST, burst)


def _do(job: Job, channel: Channel) -> Ending:
    try:
        with Video(job.path, job.threads) as video:
            _watch(video, job, channel)
        return Ending(video.damage, repeatable=True, last=video.end_s < job.piece[1])
    except UnreadableVideo as error:
        return Ending(str(error))
    except Exception as error:
        return Ending(FAILED.format(type(error).__name__))


def serve() -> None:
    """Does jobs until the parent closes the channel."""
    cv2.setNumThreads(1)  # small pictures gain nothing from its threads
    channel = Channel(os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # so that nothing a library prints gets on the channel
    try:
        while True:
            channel.send(Message.DONE, _do(channel.receive()[0], channel))
    except EOFError, OSError:
        os._exit(0)
