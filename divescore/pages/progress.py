"""The season as one page that needs no other file. It names no video and holds no comment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from divescore.output.season import award, printed
from divescore.pages.progress_chart import Chart, chart
from divescore.pages.templates import render
from divescore.rules import parse_dive
from divescore.venue.season import Attempt, History, season_rows
from divescore.venue.trends import FEWEST_DAYS, Listed, Trend, best_lists, costliest_fault, trend

# The smallest changes worth a word: about what the measurements can resolve.
LEAST_MARKS, LEAST_RISE_M, LEAST_DEG, LEAST_LOSS = 0.25, 0.05, 3.0, 0.15
FAULTS = {
    "rotation": "the angle of entry",
    "lean": "leaning at the take-off",
    "low": "a low take-off",
    "loose": "a loose position",
    "knees": "soft knees",
    "late": "a late come-out",
    "close": "being close to the board",
    "splash": "the splash",
}


class Verdict(NamedTuple):
    words: str
    kind: str = ""  # "better" or "worse", if the change is beyond the noise


class Panel(NamedTuple):
    title: str
    unit: str
    chart: Chart | None
    verdict: Verdict


@dataclass(frozen=True)
class Card:
    history: History
    name: str
    median: str
    panels: list[Panel]
    fault: tuple[str, float, Verdict] | None
    rows: list[list[str]]


@dataclass(frozen=True)
class Diver:
    name: str
    dives: int
    lists: dict[str, list[Listed]]
    cards: list[Card]
    loose: list[list[str]]  # the rows of dives that are nobody's repetitions


def progress_page(found: Sequence[History], venue: str, with_lists: bool = True) -> str:
    divers = []
    for name, group in groupby(found, attrgetter("diver")):
        own = list(group)
        repeated = [each for each in own if name and each.dive]
        loose = season_rows(each for each in own if not (name and each.dive))
        lists = best_lists(repeated) if with_lists else {}
        dives = sum(len(each.attempts) for each in own)
        divers.append(
            Diver(name, dives, lists, list(map(_card, repeated)), list(map(printed, loose)))
        )
    days = {attempt.day for each in found for attempt in each.attempts} - {""}
    ends = sorted({min(days), max(days)}) if days else []
    return render(
        "progress.html",
        venue=venue,
        divers=divers,
        days=len(days),
        span=" to ".join(f"{day.day} {day:%B %Y}" for day in map(date.fromisoformat, ends)),
        award=award,
        fewest_days=FEWEST_DAYS,
    )


def _card(history: History) -> Card:
    dated = {day: attempts for day, attempts in history.by_day().items() if day}

    def drawn(name: str, step: float, zero: bool = False) -> Chart | None:
        seen = {
            day: values
            for day, attempts in dated.items()
            if (values := [v for v in map(attrgetter(name), attempts) if v is not None])
        }
        return chart(seen, step, zero) if seen else None

    awarded = trend(history, attrgetter("award"), LEAST_MARKS, by_marker=True)
    risen = trend(history, attrgetter("rise_m"), LEAST_RISE_M)
    leaning = trend(history, _off_vertical_deg, LEAST_DEG)
    panels = [
        Panel("Award", "", drawn("award", 1), _verdict(awarded, "Up {:.1f}", "Down {:.1f}")),
        Panel(
            "Height off the board",
            " m",
            drawn("rise_m", 0.2),
            _verdict(risen, "Up {:.2f} m", "Down {:.2f} m"),
        ),
        Panel(
            "Entry angle",
            "°",
            drawn("entry_angle_deg", 10, zero=True),
            _verdict(leaning, "{:.0f}° nearer vertical", "{:.0f}° further from vertical", -1),
        ),
    ]
    fault = None
    if costliest := costliest_fault(history):
        name, marks = costliest
        change = trend(history, _cost_of(name), LEAST_LOSS, by_marker=True)
        verdict = _verdict(change, "Shrinking, by {:.1f}", "Growing, by {:.1f}", -1)
        fault = FAULTS.get(name, name.replace("_", " ")), marks, verdict
    awards = [each.award for each in history.attempts if each.award is not None]
    middle = award(median(awards) if awards else None)
    rows = list(map(printed, history.days()))
    return Card(history, parse_dive(history.dive).name, middle, panels, fault, rows)


def _off_vertical_deg(attempt: Attempt) -> float | None:
    return attempt.entry_angle_deg and abs(attempt.entry_angle_deg)


def _cost_of(fault: str) -> Callable[[Attempt], float | None]:
    return lambda attempt: None if attempt.losses is None else attempt.losses.get(fault, 0)


def _verdict(found: Trend | None, better: str, worse: str, good_sign: int = 1) -> Verdict:
    if found is None:
        return Verdict("Too few days to tell")
    if not found.clear:
        return Verdict("No clear change")
    improved = good_sign * found.change > 0
    words = (better if improved else worse).format(abs(found.change))
    return Verdict(words, "better" if improved else "worse")
