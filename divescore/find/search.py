"""Search a shot for flights while it is still being filmed, and settle each once it is over."""

import math

import numpy as np

from divescore.find.flights import Flight, confidence, rivals
from divescore.find.parabolas import REACH_STEPS, find_parabolas
from divescore.find.shot import Shot

STRIDES = (1, 2, 4, 8)  # slow motion is searched as real time, in every nth glimpse
MIN_STRENGTH = 0.25  # weaker parabolas are not worth weighing
MIN_CONFIDENCE = 0.2  # proposals are verified later, so a doubtful one is kept
SETTLE_S = 1.3  # real seconds after its end by which a flight's splash or rebound has been filmed
LAG_S = 1.7  # and the search runs this far behind the camera
REMEMBER_S = 30.0  # no rival of a settled flight turns up later than this


class Search:
    def __init__(self, shot: Shot) -> None:
        self._shot = shot
        self._seeded_s = dict.fromkeys(STRIDES, -math.inf)
        self._open: list[Flight] = []
        self._settled: list[Flight] = []

    @property
    def settled_s(self) -> float:
        """No flight now known to be under way ends before this."""
        return min((flight.end_s for flight in self._open), default=math.inf)

    def advance(self, *, final: bool) -> list[tuple[Flight, float]]:
        """The newly settled flights with their confidence; all that remain if the shot is over."""
        shot = self._shot
        for stride in STRIDES:
            self._open += self._new_flights(stride, final)
        self._settled = [old for old in self._settled if old.end_s > shot.end_s - REMEMBER_S]
        weighed = [(flight, confidence(flight, shot)) for flight in self._open]
        weighed.sort(key=lambda pair: -pair[0].strength * math.sqrt(pair[1]))
        self._open, ripe = [], []
        for flight, sureness in weighed:
            over = final or shot.end_s > flight.end_s + SETTLE_S * flight.slowdown + LAG_S
            if sureness < MIN_CONFIDENCE:
                continue
            if any(rivals(flight, better, shot) for better in self._settled + self._open):
                continue
            if over:
                self._settled.append(flight)
                ripe.append((flight, sureness))
            else:
                self._open.append(flight)
        return ripe

    def _new_flights(self, stride: int, final: bool) -> list[Flight]:
        """Flights seeded in the glimpses that have their full reach on both sides by now."""
        shot, reach = self._shot, REACH_STEPS[-1] * stride
        first = shot.index(math.nextafter(self._seeded_s[stride], math.inf))
        stop = len(shot.glimpses) - (0 if final else reach)
        seeds = np.arange(first, stop, stride)
        if not len(seeds):
            return []
        start = max(first - reach, first % stride)
        times_s = [shot.glimpses[index].time_s for index in (start, first, stop - 1)]
        from_s, anchor_s, self._seeded_s[stride] = times_s
        track = shot.track(from_s, shot.end_s, anchor_s)[::stride]
        paths = find_parabolas(track, (seeds - start) // stride, stride)
        flights = [Flight.of(path, anchor_s) for path in paths]
        return [
            flight
            for flight in flights
            if flight.strength > MIN_STRENGTH and (stride == 1 or flight.slowdown > 1)
        ]
