"""Search a shot for flights while it is still being filmed, and settle each once it is over."""

import math
from typing import NamedTuple

import numpy as np

from divescore.find.flights import Flight, confidence
from divescore.find.parabolas import REACH_STEPS, find_parabolas
from divescore.find.proposal import AFTER_S, BEFORE_S, SPARE_S
from divescore.find.retime import retime
from divescore.find.rivals import rivals, same_body
from divescore.find.shot import TICK_S, Shot

STRIDES = (1, 2, 3, 4, 8)  # in every nth tick, slow motion looks like real time
MIN_STRENGTH = 0.25  # weaker parabolas are not worth weighing
MIN_CONFIDENCE = 0.2  # proposals are verified later, so a doubtful one is kept
PLAIN_CONFIDENCE = 0.97  # a flight this clear lacks no more than the tracker can find
EVEN_CONFIDENCE = 0.5
RETIMED = 2  # flights at each search, the strongest, are tried at other playback speeds
LAG_S = 1.7  # seeds wait this long, so that their paths can grow
OVERRULE = 1.25  # times the merit of a settled flight, for a late rival to be proposed as well


class Weighed(NamedTuple):
    flight: Flight
    confidence: float

    @property
    def plain(self) -> bool:
        return self.flight.slowdown == 1 and self.confidence > PLAIN_CONFIDENCE

    @property
    def merit(self) -> float:
        """Between the real time that it explains, by which a scrap of a slow dive would beat the
        whole, and the video, by which any slow drift would beat a plain dive."""
        flight = self.flight
        stretch = (flight.end_s - flight.start_s) / flight.flight_s
        return flight.strength * self.confidence * math.sqrt(stretch)

    def yields_to(self, better: Weighed) -> bool:
        """Whether a rival with more merit may displace it. Double speed is a guess that the tracker
        may reject, and a scrap of slow motion may be someone walking behind a whole dive."""
        flight, slowdown = self.flight, better.flight.slowdown
        if flight.slowdown == 1 < slowdown and flight.whole and self.confidence > EVEN_CONFIDENCE:
            return better.flight.whole
        return slowdown >= min(flight.slowdown, 1)


class Search:
    """Call `advance` every second or two while the shot grows."""

    def __init__(self, shot: Shot) -> None:
        self._shot = shot
        self._seeded_s = dict.fromkeys(STRIDES, -math.inf)
        self._open: list[Flight] = []
        self._settled: list[Weighed] = []

    @property
    def settled_s(self) -> float:
        """No flight now known to be under way ends before this."""
        return min((flight.end_s for flight in self._open), default=math.inf)

    def needs(self, times_s: np.ndarray) -> np.ndarray:
        """Which frames a slow flight now under way will want: one in each thirtieth of a real
        second, and all those about its ends, where the video may be in real time after all."""
        flight = next((flight for flight in self._open if flight.slowdown > 1), None)
        if flight is None:
            return np.zeros(len(times_s), bool)
        real_s = flight.playback.between(flight.start_s, times_s)
        stepped = (np.diff(real_s // (TICK_S / 2), prepend=-np.inf) > 0) & (real_s > -BEFORE_S)
        return stepped | (abs(times_s[:, None] - (flight.start_s, flight.end_s)).min(1) < LAG_S)

    def advance(self, *, final: bool) -> list[Weighed]:
        """The newly settled flights with their confidence; all that remain if the shot is over."""
        shot = self._shot
        for stride in STRIDES:
            self._open += self._new_flights(stride, final)
        weighed = [Weighed(flight, confidence(flight, shot)) for flight in self._open]
        weighed += self._retimed(weighed)
        self._settled = [old for old in self._settled if old.flight.end_s > shot.remembered_s]
        waiting: list[Weighed] = []
        ripe = []
        plain = [each.flight for each in weighed + self._settled if each.plain]
        for new in sorted(weighed, key=lambda each: -each.merit):
            flight = new.flight
            if new.confidence < MIN_CONFIDENCE:
                continue
            # A scrap of a slow dive may settle before the whole is seen, and must not hide it.
            better = waiting + [old for old in self._settled if old.merit * OVERRULE > new.merit]
            others = [each.flight for each in better if new.yields_to(each)]
            if flight.slowdown != 1:
                others += [f for f in plain if _within(flight, f)]
            if any(rivals(flight, other, shot) for other in others):
                continue
            if final or shot.end_s > flight.playback.after(flight.end_s, AFTER_S) + LAG_S:
                self._settled.append(new)
                ripe.append(new)
            else:
                waiting.append(new)
        self._open = [each.flight for each in waiting]
        return ripe

    def _retimed(self, weighed: list[Weighed]) -> list[Weighed]:
        """The strongest of the flights that may be only part of one, followed further."""
        shot, found = self._shot, []
        # The speed is known while a clear flight lasts, and is the same for all in the picture.
        known = [flight for flight, sure in weighed if sure > PLAIN_CONFIDENCE]
        tried: list[Flight] = []
        for flight, sure in sorted(weighed, key=lambda each: -each.flight.strength):
            if len(tried) == RETIMED or flight.strength < 2 * MIN_STRENGTH:
                break
            if flight.slowdown < 1 or any(_overlap(flight, other) for other in known):
                continue
            if not any(same_body(flight, other, shot) for other in tried):
                tried.append(retime(flight, sure, shot))
                if tried[-1] is not flight:
                    found.append(Weighed(tried[-1], confidence(tried[-1], shot)))
        return found

    def _new_flights(self, stride: int, final: bool) -> list[Flight]:
        """Flights seeded in the keyframes that have enough after them by now."""
        shot, reach = self._shot, REACH_STEPS[-1]
        seeded = shot.index(self._seeded_s[stride])
        anchor_s = shot.keyframes[seeded].time_s
        from_s = shot.keyframes[max(seeded - reach * stride, 0)].time_s
        blobs = shot.blobs(from_s, shot.end_s, anchor_s, stride)
        ready_s = math.inf if final else shot.end_s - max(LAG_S, 7 * TICK_S * stride)
        rows = np.flatnonzero((blobs.time_s > self._seeded_s[stride]) & (blobs.time_s <= ready_s))
        if not len(rows):
            return []
        self._seeded_s[stride] = blobs.time_s[rows[-1]]
        paths = find_parabolas(blobs, rows, stride)
        flights = [*Flight.readings(path, anchor_s) for path in paths]
        return [f for f in flights if f.strength > MIN_STRENGTH and max(f.slowdown, 1) >= stride]


def _overlap(flight: Flight, other: Flight) -> bool:
    return flight.start_s < other.end_s and other.start_s < flight.end_s


def _within(flight: Flight, other: Flight) -> bool:
    """Whether the other's proposal will have the frames for the tracker to follow this one."""
    return max(other.start_s - flight.start_s, flight.end_s - other.end_s) < SPARE_S / 2
