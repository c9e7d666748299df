"""Follow a flight on through a change of playback speed, where its parabola stops short."""

import math
from dataclasses import astuple, replace
from itertools import product

import numpy as np

from divescore.find.flights import USUAL_EXTENT_M, Flight
from divescore.find.parabolas import REACH_STEPS, fit, grow, places, plausible
from divescore.find.playback import Playback
from divescore.find.shot import SPANS, TICK_S, BlobTable, Shot

SECTION_SLOWDOWNS = (2, 4, 8)  # near enough to any other for a path to be followed
GUESSES = 24  # those that best suit the blobs already on the path
NEAR_END_S = 0.25  # real seconds: a parabola ends about where the speed changes
# In perfect blobs. A press or a splash gives a few that seem to fall slowly.
SLOW_COST, CHANGE_COST = 3.5, 2.5
SIZE_COST = 3.0  # likewise, for the squared log of the body's size against the usual


def retime(flight: Flight, confidence: float, shot: Shot) -> Flight:
    """The flight, at the playback speeds that put most blobs on its path."""
    tables = [shot.blobs(-math.inf, shot.end_s, flight.anchor_s, span) for span in SPANS]
    for _ in range(4):  # either end of the section, and then each again
        better = _improved(flight, confidence, tables)
        if better is None:
            break
        flight, was = better, flight
        if flight.playback == was.playback:
            break
    return flight


def _guesses(flight: Flight) -> tuple[Playback, np.ndarray]:
    """(S, 1) playbacks with one end of the section moved, after the flight's own, and the (S, 3)
    terms that each gives the path, about its middle."""
    path, own = flight.path, flight.playback
    ends_s = own.after(path.time_s[[0, -1]], np.array([-1, 1]) * NEAR_END_S)
    edges_s = np.arange(ends_s[0], ends_s[1], 1.5 * TICK_S)
    marks_s = np.r_[path.time_s[[0, -1]], own.from_s, own.to_s].clip(*ends_s)
    near = abs(own.between(edges_s[:, None], marks_s)).min(axis=1) <= NEAR_END_S
    edges_s = np.r_[edges_s[near | (own.slowdown_at(edges_s) == 1)], -np.inf, np.inf]
    sections = [(edge_s, own.to_s) for edge_s in edges_s if edge_s < own.to_s]
    sections += [(own.from_s, edge_s) for edge_s in edges_s if edge_s > own.from_s]
    others = [(slowdown, *section) for slowdown, section in product(SECTION_SLOWDOWNS, sections)]
    guesses = Playback(*np.array([astuple(own), *dict.fromkeys(others)]).T[..., None])
    t = guesses.between(path.middle_s, path.time_s)
    centres, weights = (np.broadcast_to(column, t.shape) for column in (path.centre, path.match))
    terms = fit(t, centres, weights)
    misses = abs(places(terms, t) - centres) ** 2 @ path.match
    misses[~plausible(terms, path.extent)] = np.inf
    best = np.r_[0, 1 + np.argsort(misses[1:])[: round(GUESSES * flight.slowdown)]]
    return guesses[best], terms[best]


def _improved(flight: Flight, confidence: float, tables: list[BlobTable]) -> Flight | None:
    path, (guesses, terms) = flight.path, _guesses(flight)
    reach = REACH_STEPS[-1]
    wanted_s = guesses.after(path.middle_s, TICK_S * np.arange(-reach, reach + 1))
    slowdowns = guesses.slowdown_at(wanted_s)
    rows, count = np.zeros(wanted_s.shape, int), 0
    for span, table in zip(SPANS, tables, strict=True):
        if len(table.time_s):
            nearest = np.searchsorted((table.time_s[1:] + table.time_s[:-1]) / 2, wanted_s)
            rows = np.where((slowdowns >= span) | (span == 1), count + nearest, rows)
            count += len(table.time_s)
    blobs = BlobTable.join(tables)
    filmed = abs(blobs.time_s[rows] - wanted_s) < 0.75 * TICK_S * slowdowns
    t = guesses.between(path.middle_s, blobs.time_s[rows])
    extent, mass = (np.full(len(terms), size) for size in (path.extent, path.mass))
    paths = grow(blobs, np.where(filmed, rows, -1), t, terms, extent, mass, REACH_STEPS[2:-1])
    if not len(paths.seed):
        return None

    guesses, slowdowns = guesses[paths.seed], slowdowns[paths.seed]
    # Where the path is known, each guess is paid for the same seconds of video.
    known_s = paths.time_s + np.multiply.outer((-0.5, 0.5), TICK_S * slowdowns)
    known_s = known_s.clip(path.time_s[0], path.time_s[-1])
    worth = 1 + (flight.playback.between(*known_s) - guesses.between(*known_s)) / TICK_S
    costs = SLOW_COST * confidence * (guesses.slowdown != 1) + CHANGE_COST * guesses.changes(
        -np.inf, np.inf
    )
    scores = (paths.match * worth).sum(axis=1) - costs[:, 0]
    scores -= SIZE_COST * np.log(paths.extent_m / USUAL_EXTENT_M) ** 2
    best = int(scores.argmax())
    playback = Playback(*map(float, astuple(guesses[best, 0])))
    if playback.slowdown == 1:
        return None
    return replace(flight, path=paths.parabola(best, path.middle_s, playback))
