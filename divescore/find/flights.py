"""How much a parabola looks like a dive."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from divescore.anatomy import G
from divescore.find.parabolas import Parabola
from divescore.find.playback import Playback, nearest_slowdown
from divescore.find.shot import Shot

USUAL_FLIGHT_S = 1.55  # between a path from 1 m and one from 10 m
USUAL_EXTENT_M = 1.35  # a diver's blob, between a tuck and a stretch
REAL_TIME_EXTENT_M = 2.8  # a blob that seems larger than this is falling too slowly for real time
LONGEST_FLIGHT_S = 2.2  # a flight from 10 m lasts under 2 s
AFTERMATH_S = 0.17  # with less of the shot left, a diver who is lost has not been seen to enter
DRIVE_S, LONGEST_DRIVE_S = 0.1, 0.35  # a diver is on the path this long before the take-off
SINKING_S = 0.12  # and stays on it this long after touching the water
LOWEST_BOARD_M = 1.5  # a body's centre ends at least this far below where it took off
EVEN_STRENGTH = 0.75  # whole dives from 1 m reach about 1, and most other motion under 0.7
EVEN_TRAVEL = 1.5  # body lengths up or down; people on the ground move less than one
SMALL_EXTENT_M = 0.7  # smaller things are balls and spray
FAST_SIDEWAYS_M_S = 2.2  # faster ones are thrown or running
SLOW_MOTION_DOUBT = 1.5  # any gentle curve is a parabola in slow motion
UNFINISHED_ALLOWANCE = 1.5  # a flight that is cut short could not show its full strength
GONE_S = (0.3, 1.0)  # after the end: a diver is under water, a trampolinist is in the air again
ABOVE_M, BESIDE_M = (0.3, 4.0), 1.0  # where a body that bounces is then, from where it landed


@dataclass(frozen=True)
class Flight:
    """A parabola in the pixels of the keyframe at `anchor_s`, read as a falling body."""

    path: Parabola
    anchor_s: float

    @classmethod
    def readings(cls, path: Parabola, anchor_s: float) -> list[Flight]:
        """Slow motion shows as a body too large for its acceleration, or too long in the air."""
        real = cls(path, anchor_s).played_at(1)
        if real.extent_m < SMALL_EXTENT_M and (fast := real.played_at(0.5)).whole:
            return [real, fast]
        too_large = real.extent_m > REAL_TIME_EXTENT_M and real.flight_s > USUAL_FLIGHT_S
        if not too_large and real.flight_s < LONGEST_FLIGHT_S:
            return [real]
        by_size = math.sqrt(real.extent_m / USUAL_EXTENT_M)
        # Part of a flight may be missing, so its length can only raise the estimate.
        factor = max(by_size, math.sqrt(by_size * real.flight_s / USUAL_FLIGHT_S))
        return [real.played_at(max(nearest_slowdown(factor), 2))]

    def played_at(self, slowdown: float) -> Flight:
        """The same blobs, were the whole file at this speed rather than at its present one."""
        terms = self.path.terms * (slowdown / self.slowdown) ** np.arange(3)
        return replace(self, path=replace(self.path, playback=Playback(slowdown), terms=terms))

    @property
    def playback(self) -> Playback:
        return self.path.playback

    @property
    def slowdown(self) -> float:
        return float(self.playback.slowdown)

    @cached_property
    def start_s(self) -> float:
        return float(self.path.time_s[0])

    @cached_property
    def end_s(self) -> float:
        return float(self.path.time_s[-1])

    @cached_property
    def flight_s(self) -> float:
        return float(self.playback.between(self.start_s, self.end_s))

    @property
    def apex_s(self) -> float:
        _, velocity, bend = self.path.terms.imag
        return float(self.playback.after(self.path.origin_s, -velocity / (2 * bend)))

    @cached_property
    def px_per_m(self) -> float:
        return float(2 * self.path.terms[2].imag / G)

    @property
    def extent_m(self) -> float:
        return self.path.extent / self.px_per_m

    @property
    def body_px(self) -> float:
        """The whole body's length, even where only a limb shows."""
        return max(self.path.extent, USUAL_EXTENT_M * self.px_per_m)

    @cached_property
    def strength(self) -> float:
        """Real seconds for which the diver is plainly on the path."""
        return self.flight_s * float(self.path.match.mean()) * math.sqrt(self.path.salience)

    @property
    def whole(self) -> bool:
        """Whether it is plainly seen to rise and then to fall as far as the water."""
        early = self.path.at(self.playback.after(self.start_s, np.array([0, 3 * DRIVE_S]))).imag
        long_enough = self.strength > EVEN_STRENGTH and self.flight_s < LONGEST_FLIGHT_S
        return bool(early[1] < early[0] and self.drop_m > LOWEST_BOARD_M / 2 and long_enough)

    @property
    def drop_m(self) -> float:
        return float((self.path.at(self.end_s) - self.path.at(self.start_s)).imag / self.px_per_m)


def entered(flight: Flight, shot: Shot) -> bool:
    """Whether the shot goes on after the diver is lost."""
    return bool(flight.playback.between(flight.end_s, shot.end_s) > AFTERMATH_S)


def take_off_s(flight: Flight, shot: Shot) -> float:
    """When the feet left the board, which is a little after the body joined the path."""
    if flight.start_s < shot.start_s + DRIVE_S:  # the shot may have begun in the air
        return flight.start_s
    times_s = flight.playback.after(flight.start_s, np.linspace(DRIVE_S, LONGEST_DRIVE_S))
    drops_m = (flight.path.at(flight.end_s) - flight.path.at(times_s)).imag / flight.px_per_m
    high_enough = (drops_m >= LOWEST_BOARD_M) & entered(flight, shot)
    return float(times_s[high_enough.argmax()])


def entry_s(flight: Flight, shot: Shot) -> float:
    """When the diver was last on the path, less the overshoot that slow motion would magnify."""
    contact_s = flight.playback.after(flight.end_s, -SINKING_S)
    return (
        float(min(contact_s + SINKING_S, flight.end_s)) if entered(flight, shot) else flight.end_s
    )


def confidence(flight: Flight, shot: Shot) -> float:
    """From 0 to 1. The weights were set by hand, so it ranks well but is no probability."""
    path = flight.path
    places = path.at(path.time_s)
    sideways_m_s = abs(places[-1].real - places[0].real) / flight.px_per_m / flight.flight_s
    if entered(flight, shot):
        travel_px = places[-1].imag - places.imag.min()
        # The water is below the board, where a hop or a bounce ends as high as it began.
        evidence = min(max(flight.drop_m, -1), 1) - 3 * _lingering(flight, shot)
    else:
        travel_px = np.ptp(places.imag)
        evidence = UNFINISHED_ALLOWANCE
    evidence += 6 * (min(flight.strength, 2 * EVEN_STRENGTH) - EVEN_STRENGTH)
    evidence += 2.5 * math.log(min(max(travel_px / path.extent / EVEN_TRAVEL, 0.01), 2))
    evidence -= 3 * max(0, math.log(SMALL_EXTENT_M / flight.extent_m))
    evidence -= max(0, sideways_m_s - FAST_SIDEWAYS_M_S)
    evidence -= SLOW_MOTION_DOUBT * (flight.slowdown != 1)
    return 1 / (1 + math.exp(-evidence))


def _lingering(flight: Flight, shot: Shot) -> float:
    """From 0, when the body is gone after its flight, to 1, when it is still moving above it."""
    from_s, to_s = flight.playback.after(flight.end_s, np.array(GONE_S))
    if shot.end_s <= from_s:
        return 0.0
    after = shot.blobs(from_s, to_s, flight.anchor_s)
    offset_m = (after.centre - flight.path.at(flight.end_s)) / flight.px_per_m
    height_m = -offset_m.imag
    above = (abs(offset_m.real) < BESIDE_M) & (height_m > ABOVE_M[0]) & (height_m < ABOVE_M[1])
    share = np.minimum((after.mass * above).sum(axis=1) / flight.path.mass, 1)
    return float(share.sum() / max(len(share), 1))
