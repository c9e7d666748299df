"""From a stream of frames to a stream of proposals."""

import math
from collections.abc import Iterable, Iterator

from divescore.find.proposal import Proposal, propose
from divescore.find.search import Search
from divescore.find.shot import Shot
from divescore.video import Frame

SEARCH_EVERY_S = 1.5  # more often costs time, less often costs memory


def find_proposals(frames: Iterable[Frame]) -> Iterator[Proposal]:
    """Propose the dives in a video, in order of entry, a few seconds after each is over."""
    frames = iter(frames)
    first, previous = next(frames, None), None
    while first is not None:
        shot = Shot(first, previous)
        search = Search(shot)
        waiting: list[Proposal] = []
        given_s = -math.inf
        first, final = None, False
        while not final:
            final, first = _film(shot, frames)
            waiting += [propose(*found, shot) for found in search.advance(final=final)]
            waiting.sort(key=lambda proposal: proposal.arc.end_s)
            while waiting and waiting[0].arc.end_s <= search.settled_s:
                proposal = waiting.pop(0)
                if proposal.arc.end_s >= given_s:
                    given_s = proposal.arc.end_s
                    yield proposal
            shot.forget(search.needs)
        previous = shot.frames[-1]


def _film(shot: Shot, frames: Iterator[Frame]) -> tuple[bool, Frame | None]:
    """Add frames until a search is due. Returns whether the shot is over, and what follows it."""
    due_s = shot.end_s + SEARCH_EVERY_S
    for frame in frames:
        if not shot.add(frame):
            return True, frame
        if shot.end_s >= due_s:
            return False, None
    return True, None
