"""From a stream of frames to a stream of sightings."""

import math
from collections.abc import Iterable, Iterator

from divescore.find.search import Search
from divescore.find.shot import Shot
from divescore.find.sighting import Sighting, sight
from divescore.video import Frame

SEARCH_EVERY_S = 1.5  # more often costs time, less often costs memory


def find_sightings(frames: Iterable[Frame]) -> Iterator[Sighting]:
    """Propose the dives in a video, in order of entry, a few seconds after each is over."""
    frames = iter(frames)
    first, previous = next(frames, None), None
    while first is not None:
        shot = Shot(first, previous)
        search = Search(shot)
        waiting: list[Sighting] = []
        given_s = -math.inf
        first, final = None, False
        while not final:
            final, first = _film(shot, frames)
            waiting += [sight(*found, shot) for found in search.advance(final=final)]
            waiting.sort(key=lambda sighting: sighting.arc.end_s)
            while waiting and waiting[0].arc.end_s <= search.settled_s:
                sighting = waiting.pop(0)
                if sighting.arc.end_s >= given_s:
                    given_s = sighting.arc.end_s
                    yield sighting
            shot.forget()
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
