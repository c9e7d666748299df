"""Search a shot for flights while it is still being filmed, and settle each once it is over."""

import math

import numpy as np

from divescore.find.flights import SLOWDOWNS, Flight, confidence, rivals
from divescore.find.parabolas import REACH_STEPS, find_parabolas
from divescore.find.shot import Shot

MIN_STRENGTH = 0.25  # weaker parabolas are not worth weighing
MIN_CONFIDENCE = 0.2  # proposals are verified later, so a doubtful one is kept
SETTLE_S = 1.3  # real seconds after its end by which a flight's splash or rebound has been filmed
LAG_S = 1.7  # seeds wait this many real seconds, so that their paths can grow in full
OVERRULE = 1.25  # times the merit of a settled flight, for a late rival to be proposed as well
REMEMBER_S = 30.0  # no rival of a settled flight turns up later than this


class Search:
    """Call `advance` every second or two while the shot grows."""

    def __init__(self, shot: Shot) -> None:
        self._shot = shot
        self._seeded_s = dict.fromkeys(SLOWDOWNS, -math.inf)
        self._open: list[Flight] = []
        self._settled: list[tuple[Flight, float]] = []

    @property
    def settled_s(self) -> float:
        """No flight now known to be under way ends before this."""
        return min((flight.end_s for flight in self._open), default=math.inf)

    def advance(self, *, final: bool) -> list[tuple[Flight, float]]:
        """The newly settled flights with their confidence; all that remain if the shot is over."""
        shot = self._shot
        for stride in SLOWDOWNS:  # in every nth keyframe, slow motion looks like real time
            self._open += self._new_flights(stride, final)
        self._settled = [old for old in self._settled if old[0].end_s > shot.end_s - REMEMBER_S]
        weighed = [(flight, confidence(flight, shot)) for flight in self._open]
        self._open, ripe = [], []
        kept: list[tuple[Flight, float]] = []
        for flight, chance in sorted(weighed, key=lambda pair: -_merit(*pair)):
            if chance < MIN_CONFIDENCE:
                continue
            # A scrap of a slow dive may settle before the whole is seen, and must not hide it.
            floor = _merit(flight, chance) / OVERRULE
            better = kept + [old for old in self._settled if _merit(*old) > floor]
            # And a doubtful slow flight may explain more of the video than a plain dive does.
            floor /= flight.slowdown
            if any(
                _merit(*other) > floor * other[0].slowdown and rivals(flight, other[0], shot)
                for other in better
            ):
                continue
            if final or shot.end_s > flight.end_s + SETTLE_S * flight.slowdown + LAG_S:
                self._settled.append((flight, chance))
                ripe.append((flight, chance))
            else:
                self._open.append(flight)
                kept.append((flight, chance))
        return ripe

    def _new_flights(self, stride: int, final: bool) -> list[Flight]:
        """Flights seeded in the keyframes that have their full reach on both sides by now."""
        shot, reach = self._shot, REACH_STEPS[-1]
        seeded = shot.index(self._seeded_s[stride])
        anchor_s = shot.keyframes[seeded].time_s
        from_s = shot.keyframes[max(seeded - reach * stride, 0)].time_s
        track = shot.blobs(from_s, shot.end_s, anchor_s, stride)
        ready_s = math.inf if final else shot.end_s - LAG_S * stride
        rows = np.flatnonzero((track.time_s > self._seeded_s[stride]) & (track.time_s <= ready_s))
        if not len(rows):
            return []
        self._seeded_s[stride] = track.time_s[rows[-1]]
        paths = find_parabolas(track, rows, stride)
        flights = [Flight.of(path, anchor_s) for path in paths]
        return [f for f in flights if f.strength > MIN_STRENGTH and f.slowdown >= stride]


def _merit(flight: Flight, chance: float) -> float:
    """Of two rivals, the one that explains more of the video wins, unless it is doubtful."""
    return flight.strength * flight.slowdown * chance
