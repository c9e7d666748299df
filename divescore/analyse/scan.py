"""The proposals in one piece of a video, each with the frames that its analysis needs.

Most of a practice is waiting, so a long recording is searched on roughly decoded frames. The few
seconds about a flight are then read again in full, and larger if the diver is small.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from divescore.analyse.pieces import Piece
from divescore.find import Proposal, find_proposals
from divescore.find.camera import WORK_SIDE_PX
from divescore.video import Frame, Video
from divescore.video.picture import LONG_SIDE_PX

ROUGH_FROM_S = 20.0  # a shorter clip is mostly its dive, and is decoded once
ROUGH_FROM_PIXELS = 1280 * 720  # smaller pictures cost less to decode than to search twice
OVERLAP_S = 2.0  # read beyond each end of a piece, so that one piece sees the whole of any flight
EDGE_S = 0.8  # frames that stop this near the end of a reading may have been stopped by it
UNSEEN_S = 3.5  # real seconds of a dive that may lie beyond such an end
SPARE_S = 0.15  # a second search may put a flight's ends a little further out
SAME_BODIES = 1.5  # flights that are fewer body lengths apart may be one
SMALL_PX_PER_M, ENOUGH_PX_PER_M = 40.0, 48.0  # more than this tells the network nothing new
LARGEST_PX = 960  # a dive's frames then take 200 MB, and larger ones scored no more steadily
WORTH_ENLARGING = 1.15
NEAR_START_S = 60.0  # where a video cannot be sought, it is read again only this far
AHEAD_FRAMES = 30  # enough to read on while the finder stops to search


def scan(video: Video, piece: Piece, reached: Callable[[float], None]) -> Iterator[Proposal]:
    """Those in flight at some time in `piece`. `reached` is told the time of each frame read."""
    read_s = (max(piece[0] - OVERLAP_S, 0), piece[1] + OVERLAP_S)
    long = min(piece[1], video.duration_s or 0) - piece[0] >= ROUGH_FROM_S
    rough = long and math.prod(video.size) >= ROUGH_FROM_PIXELS and video.seekable
    frames = video.rough_frames(*read_s, WORK_SIDE_PX) if rough else video.frames(*read_s)

    def told(frame: Frame) -> Frame:
        reached(frame.time_s)
        return frame

    with closing(_ahead(frames, video.threads)) as coming:
        for proposal in find_proposals(map(told, coming)):
            if proposal.arc.end_s >= piece[0] and proposal.arc.start_s < piece[1]:
                yield from filter(None, [_completed(video, proposal, read_s, rough)])
            del proposal  # or its frames would stay until the next dive


def _completed(video: Video, seen: Proposal, read_s: Piece, rough: bool) -> Proposal | None:
    """The proposal as it is, or as it is found again in better frames."""
    arc, first_s, last_s = seen.arc, seen.frames[0].time_s, seen.frames[-1].time_s
    late, early = read_s[0] > max(first_s - EDGE_S, 0), read_s[1] < last_s + EDGE_S
    from_s = min(first_s, arc.end_s - late * UNSEEN_S * arc.slowdown) - SPARE_S
    to_s = max(last_s, arc.start_s + early * UNSEEN_S * arc.slowdown) + SPARE_S
    for side_px in dict.fromkeys((_side_px(video, seen), LONG_SIDE_PX)):
        if side_px == LONG_SIDE_PX and not (rough or late or early):
            return seen
        with closing(_ahead(video.frames(from_s, to_s, side_px), video.threads)) as frames:
            again = [each for each in find_proposals(frames) if _apart(seen, each) < SAME_BODIES]
        if again:
            return min(again, key=lambda each: _apart(seen, each))
    return None


def _side_px(video: Video, seen: Proposal) -> int:
    """The long side of the frames to analyse. Slow motion has too many to hold large."""
    across_m = max(seen.frames[0].pixels.shape[:2]) / seen.arc.px_per_m
    small = LONG_SIDE_PX / across_m < SMALL_PX_PER_M and seen.arc.slowdown == 1
    side_px = min(ENOUGH_PX_PER_M * across_m, max(video.size), LARGEST_PX)
    gains = small and side_px > WORTH_ENLARGING * LONG_SIDE_PX
    reachable = gains and (seen.arc.end_s < NEAR_START_S or video.seekable)
    return round(side_px) if reachable else LONG_SIDE_PX


def _apart(seen: Proposal, other: Proposal) -> float:
    """How far apart two flights are in the picture, in body lengths, while both are in the air."""
    from_s, to_s = max(seen.arc.start_s, other.arc.start_s), min(seen.arc.end_s, other.arc.end_s)
    if from_s >= to_s:
        return math.inf
    places = []
    for proposal in (seen, other):
        frame = min(proposal.frames, key=lambda frame: abs(frame.time_s - (from_s + to_s) / 2))
        place = frame.place_of(proposal.arc.at((from_s + to_s) / 2))
        places.append(np.r_[place, proposal.arc.body_px] / len(frame.pixels))
    return math.dist(places[0][:2], places[1][:2]) / max(places[0][2], places[1][2])


def _ahead(frames: Iterator[Frame], threads: int) -> Generator[Frame]:
    """With cores to spare, another thread reads the frames."""
    if threads == 1:
        yield from frames
        return
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(AHEAD_FRAMES))
        while frame := coming.popleft().result():
            coming.append(reader.submit(next, frames, None))
            yield frame
