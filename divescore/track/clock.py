"""The playback speed through a flight: that at which a body of the size seen falls at g."""

import math
from dataclasses import astuple, replace
from itertools import combinations

import numpy as np

from divescore.anatomy import G, Point
from divescore.find import Arc, Proposal
from divescore.find.parabolas import fit, places
from divescore.find.playback import SLOWDOWNS, Playback
from divescore.track.body import Track
from divescore.track.passers import coarse_picture
from divescore.track.spin import STEP_S

JITTER_M = 0.07  # of the centres about their parabola, when all is well
OFF_PARABOLA_M = 0.3  # real flights keep well within this
SCALE_RATIO = 1.8  # between gravity's metre and the body's, through perspective and error
# Against the log of the squared misses. A camera's drift can pass for a slight change of speed.
SLOW_COST, CHANGE_COST, SCALE_COST = 1.2, 0.5, 1.5
RIPPLE = 10  # levels; greater changes count as no more, or the diver would outweigh the water
LEAP = 2.3  # times as much change a second, at once, is the playback's doing and not the splash's
STILL_WATER = 12.0  # levels a second; below this, a fall in the change is only a splash settling


def timed(
    arc: Arc, times_s: np.ndarray, centres_px: np.ndarray, weights: np.ndarray, px_per_m: float
) -> Arc:
    """The arc and the playback that best suit the (N, 2) centres seen between board and water."""
    centres_m = centres_px @ (1, 1j) / px_per_m

    def best_of(options: list[tuple[float, ...]]) -> tuple[float, Playback, np.ndarray]:
        guesses = Playback(*np.array(options, float).T[..., None])
        t = guesses.between(times_s[0], times_s)
        misses = np.zeros(t.shape)
        for _ in range(3):
            terms = fit(t, centres_m, weights / (1 + misses / (2 * JITTER_M) ** 2))
            misses = abs(places(terms, t) - centres_m) ** 2
        misses = misses.clip(max=(2 * OFF_PARABOLA_M) ** 2) @ weights / weights.sum()
        costs = np.log1p(misses / JITTER_M**2)
        costs += SCALE_COST * np.log((2 * terms[:, 2].imag / G).clip(1e-3)) ** 2
        costs += SLOW_COST * (guesses.slowdown != 1)[:, 0]
        unusual = np.log2(guesses.slowdown) % 1  # a phone's section is slowed by a power of two
        costs += CHANGE_COST * (guesses.changes(-math.inf, math.inf) * (1 + unusual))[:, 0]
        best = int(costs.argmin())
        return costs[best], Playback(*map(float, options[best])), terms[best] * px_per_m

    even = [astuple(Playback(slowdown)) for slowdown in SLOWDOWNS]
    cost, playback, terms = best_of(even)
    if cost > SLOW_COST + CHANGE_COST:
        slow = [slowdown for slowdown in SLOWDOWNS if slowdown > 1]
        edges_s = (-math.inf, *times_s[1 : -1 : len(times_s) // 24 + 1], math.inf)
        sections = list(combinations(edges_s, 2))
        for end in (0, 1, 0, 1, None):
            options = [(slowdown, *section) for slowdown in slow for section in sections]
            _, playback, terms = best_of(options + even * (end is None))
            nudges_s = np.outer(STEP_S * np.arange(-12, 13), np.arange(2) == end)
            sections = [(a, b) for a, b in np.add(astuple(playback)[1:], nudges_s) if a < b]
    position, velocity, acceleration = ((z.real, z.imag) for z in terms * (1, 1, 2))
    return replace(
        arc,
        start_s=float(times_s[0]),
        end_s=float(times_s[-1]),
        px_per_m=acceleration[1] / G,
        slowdown=playback.slowdown,
        section_s=(playback.from_s, playback.to_s),
        position=position,
        velocity=velocity,
        acceleration=acceleration,
    )


def timed_splash(proposal: Proposal, from_s: float, place: np.ndarray, px_per_m: float) -> Proposal:
    """Gravity cannot time the splash, but a change of speed there shows in the water's pace.

    Slow motion that stops is real time again. One that starts has no known speed, and its frames
    are dropped.
    """
    arc = proposal.arc
    slow = arc.playback.slowdown_at(from_s) > 1
    to_s = arc.playback.after(from_s, 1)
    frames = [frame for frame in proposal.frames if from_s <= frame.time_s <= to_s]
    if len(frames) < 8:
        return proposal
    pictures = np.stack([coarse_picture(frame, place, px_per_m) for frame in frames])
    changes = np.fmax(abs(np.diff(pictures, axis=0)).clip(max=RIPPLE), 0).mean((1, 2, 3))
    times_s, totals = np.array([frame.time_s for frame in frames]), np.r_[0, changes.cumsum()]
    edges = np.arange(2, len(frames) - 3)
    firsts, lasts = (edges - 6).clip(min=0), (edges + 6).clip(max=len(frames) - 1)
    before, after = (
        (totals[b] - totals[a]) / (times_s[b] - times_s[a]) + (1 if slow else STILL_WATER)
        for a, b in ((firsts, edges), (edges, lasts))
    )
    leaps = after / before if slow else before / after
    if leaps.max() < LEAP:
        return proposal
    edge_s = float(times_s[edges[leaps.argmax()]])
    if slow:
        return replace(proposal, arc=replace(arc, section_s=(arc.section_s[0], edge_s)))
    return replace(proposal, frames=tuple(f for f in proposal.frames if f.time_s <= edge_s))


def is_steady(proposal: Proposal, track: Track, flying: np.ndarray) -> bool:
    """Whether the video ran at one speed through the flight, and the track is in real time."""
    steps = np.flatnonzero(flying & track.fresh)
    if not len(steps) or proposal.arc.playback.changes(*track.times_s[[0, int(steps[-1])]]):
        return False
    off_px = np.hypot(*(track.poses.points[steps, Point.CENTRE] - track.centre(steps)).T)
    ratio = 2 * track.path[0, 1] / (G * STEP_S**2) / track.px_per_m
    # A speed that was itself estimated is believed only if it fits twice as well.
    slack = 1 if proposal.arc.slowdown == 1 else 0.5
    on_parabola = np.percentile(off_px, 80) < slack * OFF_PARABOLA_M * track.px_per_m
    return bool(on_parabola and SCALE_RATIO**-slack < ratio < SCALE_RATIO**slack)
