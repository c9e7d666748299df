"""From the analyses of a video's proposals to its dives, each once and in order."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from divescore.analyse.analysis import Analysis
from divescore.analyse.refusals import Refusal
from divescore.find.rivals import IN_STEP_S

SAME_DIVE_S, SAME_PLACE_M = 0.6, 0.8  # entries this near in both are one diver


def _apart_s(one: Analysis, other: Analysis) -> float:
    return 0.0 if one.entry_s == other.entry_s else abs(_end_s(one) - _end_s(other))


def _end_s(found: Analysis) -> float:
    return math.inf if found.entry_s is None else found.entry_s


def _same(one: Analysis, other: Analysis) -> bool:
    """Each analysis has its own idea of a metre, so places are compared in pixels."""
    apart_m = math.dist(one.place_px, other.place_px) / max(one.px_per_m, other.px_per_m)
    slowdown = max(found.geometry.slowdown if found.geometry else 1 for found in (one, other))
    apart_s = _apart_s(one, other) / max(slowdown, 1)
    # One diver may follow another into the same part of the picture, later from first to last.
    first, second = sorted((one, other), key=_end_s)
    lags_s = (apart_s, (second.takeoff_s - first.takeoff_s) / slowdown)
    follows = min(lags_s) > IN_STEP_S and not (_partial(one) or _partial(other))
    return apart_s < SAME_DIVE_S and apart_m < SAME_PLACE_M and not follows


def _partial(found: Analysis) -> bool:
    return found.refusal is Refusal.TAKE_OFF_UNSEEN


def deduplicate(burst: Iterable[Analysis | None]) -> list[Analysis]:
    """Analyses of about the same moment, with each dive once and a synchronised pair as one."""
    kept: list[Analysis] = []
    for found in sorted(filter(None, burst), key=lambda each: (_partial(each), -each.confidence)):
        for index, other in enumerate(kept):
            if _same(found, other):
                break
            if max(abs(found.takeoff_s - other.takeoff_s), _apart_s(found, other)) < IN_STEP_S:
                kept[index] = replace(other, refusal=Refusal.PAIR) if other.entry_s else other
                break
        else:
            kept.append(found)
    return sorted(kept, key=_end_s)


def dives_of(bursts: Iterable[Sequence[Analysis | None]]) -> Iterator[Analysis]:
    """A partial flight waits for the next burst, which may hold the whole of a slow one. A flight
    cut off in the air could be any leap, so it is reported only when no dive follows it."""
    given: list[Analysis] = []
    waiting: list[Analysis] = []
    unfinished = None
    for burst in bursts:
        new = [found for found in burst if found and not any(_same(found, old) for old in given)]
        dives, waiting = deduplicate([*waiting, *new]), []
        if new and dives[-1].entry_s is None:
            unfinished = dives[-1]
        elif new:
            unfinished = None
        dives = [found for found in dives if found.entry_s is not None]
        if dives and _partial(dives[-1]):
            waiting = [dives.pop()]
        given = dives or given
        yield from dives
    yield from waiting
    if unfinished:
        yield unfinished
