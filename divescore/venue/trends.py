"""What a season shows: changes beyond the noise, the costliest fault, and a diver's best list."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from divescore.rules.difficulty import LOWEST_PLATFORM_M
from divescore.venue.season import Attempt, History, points

FEWEST_DAYS = 4
# A page tests dozens of trends, so 95% would claim a false one for nearly every diver.
CONFIDENCE = 0.99
LIST_DIVES = 6

Measure = Callable[[Attempt], float | None]


class Trend(NamedTuple):
    """From the first day to the last, along the line that fits best."""

    change: float
    clear: bool  # it is beyond the noise


class Listed(NamedTuple):
    history: History
    median: float
    dd: float
    total: float


def trend(
    history: History, measure: Measure, least: float, by_marker: bool = False
) -> Trend | None:
    """None with too few days. A change smaller than `least` is never clear.

    The days are the samples, as one day's dives share a camera, a warm-up and a mood. `by_marker`
    allows for a coach being stricter or kinder than the model, and marking more on some days.
    """
    days, scatter, spare = [], 0.0, 0
    for day, attempts in history.by_day().items():
        seen = [(value, each.marked) for each in attempts if (value := measure(each)) is not None]
        if day and seen:
            values, marked = zip(*seen, strict=True)
            mean = fmean(values)
            days.append((date.fromisoformat(day).toordinal(), mean, fmean(marked), len(seen)))
            scatter += sum((value - mean) ** 2 for value in values)
            spare += len(seen) - 1
    if len(days) < FEWEST_DAYS:
        return None
    when, means, shares, counts = np.array(days).T
    columns = [np.ones(len(days)), (when - when[0]) / (when[-1] - when[0])]
    design = np.column_stack(columns + [shares] * (by_marker and bool(np.ptp(shares))))
    fitted, _, rank, _ = np.linalg.lstsq(design, means)
    change, freedom = float(fitted[1]), len(days) - design.shape[1]
    if rank < design.shape[1]:
        return Trend(change, False)
    # A few days may fall on a line by luck, but not more closely than their repetitions allow.
    variance = max(
        np.sum((means - design @ fitted) ** 2) / freedom,
        scatter / max(spare, 1) * np.mean(1 / counts),
    )
    error = np.sqrt(variance * np.linalg.inv(design.T @ design)[1, 1])
    return Trend(change, abs(change) >= max(least, error * stdtrit(freedom, (1 + CONFIDENCE) / 2)))


def costliest_fault(history: History) -> tuple[str, float] | None:
    """Its name, and the marks that it costs on an average attempt."""
    looked_at = [each.losses for each in history.attempts if each.losses is not None]
    costs: dict[str, float] = defaultdict(float)
    for losses in looked_at:
        for fault, marks in losses.items():
            costs[fault] += marks / len(looked_at)
    return max(costs.items(), key=lambda cost: cost[1], default=None)


def best_lists(found: Sequence[History]) -> dict[str, list[Listed]]:
    """One diver's six best dives at their medians, for each event.

    As in a competition, a number counts once whatever its position, and any platform will do.
    """
    events: dict[str, dict[str, Listed]] = defaultdict(dict)
    for history in found:
        awards = [each.award for each in history.attempts if each.award is not None]
        dd = next((each.dd for each in reversed(history.attempts) if each.dd), None)
        if not (awards and dd and history.height_m):
            continue
        middle = round(median(awards), 2)
        listed = Listed(history, middle, dd, points(middle, dd))
        platform = history.height_m >= LOWEST_PLATFORM_M
        event, number = (
            events["platform" if platform else f"{history.height_m:g} m"],
            history.dive[:-1],
        )
        if number not in event or listed.total > event[number].total:
            event[number] = listed
    return {
        name: sorted(event.values(), key=lambda listed: -listed.total)[:LIST_DIVES]
        for name, event in events.items()
    }
