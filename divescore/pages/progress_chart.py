"""Where a chart over the days has its points, bars and labels. It needs no script to be seen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median

# In the units of the picture's view box, which is 300 by 130.
LEFT, RIGHT, TOP, BOTTOM = 44, 290, 8, 108
MOST_STEPS = 5


@dataclass(frozen=True)
class Chart:
    medians: str  # an SVG polyline's points
    spreads: str  # an SVG path, from each day's least to its greatest
    dots: str  # an SVG path
    levels: list[tuple[float, float]]  # each rule's value and place
    days: list[tuple[str, float, str]]  # each label's text, place and anchor


def chart(values: Mapping[str, Sequence[float]], step: float, zero: bool = False) -> Chart:
    """`values` are by day, in order. The scale spans at least two steps, so that noise looks
    small, and with `zero` it is centred on zero."""
    lows, highs = (list(map(end, values.values())) for end in (min, max))
    low, high = min(lows), max(highs)
    if zero:
        low, high = -max(-low, high, step), max(-low, high, step)
    while math.ceil(high / step) - math.floor(low / step) > MOST_STEPS:
        step *= 2
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    if last - first < 2:
        first = max(last - 2, min(first, 0))
        last = first + 2
    days = list(map(date.fromisoformat, values))
    span = (days[-1] - days[0]).days

    def x(day: date) -> float:
        return round(
            LEFT + 6 + (RIGHT - LEFT - 12) * ((day - days[0]).days / span if span else 0.5), 1
        )

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value / step - first) / (last - first), 1)

    places = list(map(x, days))
    middles = [f"{at},{y(median(each))}" for at, each in zip(places, values.values(), strict=True)]
    spreads = zip(places, lows, highs, strict=True)
    years = days[0].year != days[-1].year
    ends = [(days[0], LEFT, "start"), (days[-1], RIGHT, "end")]
    return Chart(
        " ".join(middles),
        "".join(f"M{at},{y(least)}V{y(most)}" for at, least, most in spreads if most > least),
        "".join(f"M{point}h0" for point in middles),
        [(level * step, y(level * step)) for level in range(first, last + 1)],
        [
            (f"{day.day} {day:%b}" + f" {day.year}" * years, at, anchor)
            for day, at, anchor in (ends if span else [(days[0], places[0], "middle")])
        ],
    )
