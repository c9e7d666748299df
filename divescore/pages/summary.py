"""A practice at a glance: its days, its best and worst dives, and each diver's repetitions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median

from divescore.names import name_key, name_order
from divescore.rows import Row

LEANING_SHARE = 0.5  # of the entries seen, for a tendency; and at least two of them


@dataclass(frozen=True)
class Repetitions:
    """One diver's attempts at one dive from one height. Places are among the rows."""

    dive: str
    ranked: list[int]  # best first
    median: float
    best: float
    tendency: str


@dataclass(frozen=True)
class Diver:
    """Dives with no diver or no number may be anyone's or anything, and are only counted."""

    name: str  # as first spelled; "" for all who were not named
    places: list[int]
    repetitions: list[Repetitions]
    others: dict[str, int]  # how many of each dive are in no `repetitions`; "" has no number


def award(row: Row) -> float | None:
    """A coach's counts in place of the model's."""
    return row.score if row.coach_score is None else row.coach_score


def dive_label(row: Row) -> str:
    """Such as "103B, 1 m". It is blank without a number."""
    dive, height_m = row.dive or row.coach_dive, row.height_m or row.coach_height_m
    return f"{dive}, {height_m:g}\xa0m" if dive and height_m else dive


def ranked(rows: Sequence[Row], places: Sequence[int]) -> list[int]:
    """Those of the places that have an award, best first."""
    awards = {place: mark for place in places if (mark := award(rows[place])) is not None}
    return sorted(awards, key=lambda place: -awards[place])


def tendency(rotations: Sequence[str]) -> str:
    counts = Counter(filter(None, rotations))
    if counts.total() < 2:
        return next(iter(counts), "")
    (word, most), *others = counts.most_common()
    if most < LEANING_SHARE * counts.total() or (others and others[0][1] == most):
        return "mixed"
    return f"{word}, {most} of {counts.total()}"


def divers(rows: Sequence[Row]) -> list[Diver]:
    """In the order of their names, with the unnamed last."""
    by_name = defaultdict(list)
    for place, row in enumerate(rows):
        by_name[name_key(row.diver)].append(place)
    return [_diver(rows, by_name[key], bool(key)) for key in sorted(by_name, key=name_order)]


def _diver(rows: Sequence[Row], places: list[int], named: bool) -> Diver:
    by_dive = defaultdict(list)
    for place in ranked(rows, places):
        by_dive[dive_label(rows[place])].append(place)
    repetitions, others = [], {}
    for dive in sorted(by_dive, key=name_order):
        attempts = [rows[place] for place in by_dive[dive]]
        if named and dive:
            awards = [award(row) or 0 for row in attempts]
            leaning = tendency([row.rotation for row in attempts])
            repetitions.append(Repetitions(dive, by_dive[dive], median(awards), awards[0], leaning))
        else:
            others[dive] = len(attempts)
    return Diver(rows[places[0]].diver if named else "", places, repetitions, others)


def days(rows: Sequence[Row]) -> str:
    """In words, and blank if no dive is dated."""
    dated = sorted({date.fromisoformat(row.recorded[:10]) for row in rows if row.recorded})
    said = [f"{day.day} {day:%B %Y}" for day in dated]
    if len(dated) == 1:
        return f"{dated[0]:%A} {said[0]}"
    return f"{said[0]} to {said[-1]}" if dated else ""


def shared_notes(rows: Sequence[Row]) -> list[str]:
    """What is said of every scored dive need be said only once."""
    notes = [row.note.split("; ") for row in rows if row.score is not None]
    if len(notes) < 2:
        return []
    return [note for note in notes[0] if note and all(note in each for each in notes)]
