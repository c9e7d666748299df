"""How much a parabola looks like a dive, and which of two rivals gives way."""

import math
from dataclasses import dataclass

import numpy as np

from divescore.find.parabolas import GRAVITY, Parabola
from divescore.find.shot import Shot

SLOWDOWNS = (1, 2, 3, 4, 8)
USUAL_EXTENT_M = 1.4  # a diver's blob, between a tuck and a stretch
REAL_TIME_EXTENT_M = 3.3  # a blob that seems larger than this is falling too slowly for real time
LONGEST_FLIGHT_S = 2.5  # a flight from 10 m lasts under 2 s
AFTERMATH_S = 0.2  # with less of the shot left, a diver who is lost has not been seen to enter
GONE_S = (0.3, 1.0)  # after the end: a diver is under water, a trampolinist is in the air again
SAME_PLACE_M = 1.0  # two boards are at least 2 m apart
SAME_BODY = 0.8  # paths fewer body lengths apart than this follow parts of one body
SEQUEL_S, SEQUEL_BODIES = 1.0, 1.8  # a splash or a rebound rises this soon and near to a landing


@dataclass(frozen=True)
class Flight:
    """A parabola in the pixels of the glimpse at `anchor_s`, read as a falling body."""

    path: Parabola
    anchor_s: float
    slowdown: float

    @classmethod
    def of(cls, path: Parabola, anchor_s: float) -> "Flight":
        """Slow motion shows as a body too large for its acceleration, or too long in the air."""
        real = cls(path, anchor_s, 1.0)
        if real.extent_m < REAL_TIME_EXTENT_M and real.flight_s < LONGEST_FLIGHT_S:
            return real
        factor = math.sqrt(real.extent_m / USUAL_EXTENT_M)
        slowdown = min(SLOWDOWNS[1:], key=lambda option: abs(math.log(option / factor)))
        return cls(path, anchor_s, float(slowdown))

    @property
    def start_s(self) -> float:
        return float(self.path.time_s[0])

    @property
    def end_s(self) -> float:
        return float(self.path.time_s[-1])

    @property
    def flight_s(self) -> float:
        return (self.end_s - self.start_s) / self.slowdown

    @property
    def px_per_m(self) -> float:
        return float(2 * self.path.terms[2].imag * self.slowdown**2 / GRAVITY)

    @property
    def extent_m(self) -> float:
        return self.path.extent / self.px_per_m

    @property
    def apex_s(self) -> float:
        return float(self.path.origin_s - self.path.terms[1].imag / (2 * self.path.terms[2].imag))

    @property
    def strength(self) -> float:
        """Real seconds for which the diver is plainly on the path."""
        return self.flight_s * float(self.path.match.mean()) * math.sqrt(self.path.salience)

    @property
    def drop_m(self) -> float:
        return float((self.path.at(self.end_s) - self.path.at(self.start_s)).imag / self.px_per_m)


def entered(flight: Flight, shot: Shot) -> bool:
    """Whether the shot goes on after the diver is lost."""
    return shot.end_s - flight.end_s > AFTERMATH_S * flight.slowdown


def features(flight: Flight, shot: Shot) -> dict[str, float]:
    path = flight.path
    heights = path.at(path.time_s).imag
    sideways_m = abs((path.at(flight.end_s) - path.at(flight.start_s)).real) / flight.px_per_m
    return dict(
        st=flight.strength,
        T=flight.flight_s,
        m=path.match.mean(),
        sal=path.salience,
        ext=flight.extent_m,
        fall=(heights[-1] - heights.min()) / path.extent,
        trav=np.ptp(heights) / path.extent,
        drop=flight.drop_m,
        vx=sideways_m / flight.flight_s,
        stay=_lingering(flight, shot),
        sd=flight.slowdown,
        ent=entered(flight, shot),
    )


def confidence(flight: Flight, shot: Shot) -> float:
    f = features(flight, shot)
    logit = (
        6 * (min(f["st"], 1.2) - 0.75)
        + 2.5 * math.log(min(max(f["fall" if f["ent"] else "trav"], 0.01), 2.5) / 1.5)
        - 3 * f["stay"]
        - 1.5 * (f["sd"] > 1)
        - 3 * max(0, math.log(0.7 / f["ext"]))
        - max(0, f["vx"] - 2.2)
        + (1.0 * min(max(f["drop"], -1), 1) if f["ent"] else 0.7)
    )
    return 1 / (1 + math.exp(-logit))


def _lingering(flight: Flight, shot: Shot) -> float:
    """From 0, when the body is gone after its flight, to 1, when it is still moving above it."""
    from_s, to_s = (flight.end_s + after_s * flight.slowdown for after_s in GONE_S)
    if shot.end_s <= from_s:
        return 0.0
    after = shot.track(from_s, to_s, flight.anchor_s)
    offset_m = (after.centre - flight.path.at(flight.end_s)) / flight.px_per_m
    above = (abs(offset_m.real) < SAME_PLACE_M) & (offset_m.imag < -0.3) & (offset_m.imag > -4)
    share = np.minimum((after.mass * above).sum(axis=1) / flight.path.mass, 1)
    return float(share.sum() / max(len(share), 1))


def rivals(one: Flight, other: Flight, shot: Shot) -> bool:
    """Whether two flights cannot both be dives: one body twice, a hurdle, or a splash."""
    first, second = sorted((one, other), key=lambda flight: flight.start_s)
    gap_s = second.start_s - first.end_s
    if gap_s > SEQUEL_S * min(first.slowdown, second.slowdown):
        return False
    if gap_s < 0 and first.slowdown != second.slowdown:
        return True
    to_first = shot.carry(second.anchor_s, first.anchor_s)
    body_px = max(first.path.extent, second.path.extent * abs(to_first.gain))
    shared_s = second.path.time_s[second.path.time_s <= first.end_s]
    apart = abs(first.path.at(shared_s) - to_first(second.path.at(shared_s))) / body_px
    if len(apart) and np.median(apart) < SAME_BODY:
        return True
    if second.start_s < (first.start_s + first.end_s) / 2:
        return False
    landing = first.path.at(first.end_s) - to_first(second.path.at(second.start_s))
    return bool(abs(landing) < SEQUEL_BODIES * body_px)
