"""A season from the venue alone: each diver's repetitions of each dive, day by day."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import NamedTuple

from divescore import rules
from divescore.names import name_key, name_order
from divescore.venue.dives import KnownDive


class Attempt(NamedTuple):
    """One dive. A coach's award, number and height count in place of the model's."""

    day: str  # as 2027-01-13, or blank
    diver: str
    dive: str
    height_m: float | None
    dd: float | None
    award: float | None
    marked: bool
    rise_m: float | None
    entry_angle_deg: float | None
    rotation: str
    losses: Mapping[str, float] | None  # None if its faults were not looked for


class Day(NamedTuple):
    """One row of `progress`. The fields are its columns, in order."""

    day: str
    diver: str
    dive: str
    height_m: float | None
    reps: int
    marked: int
    median: float | None
    best: float | None
    best_total: float | None
    rise_m: float | None
    short: int
    over: int


@dataclass(frozen=True)
class History:
    """One diver's attempts at one dive from one height."""

    diver: str
    dive: str
    height_m: float | None
    attempts: Sequence[Attempt]

    def by_day(self) -> dict[str, list[Attempt]]:
        """In the order of the days, with the undated last."""
        days = defaultdict(list)
        for attempt in self.attempts:
            days[attempt.day].append(attempt)
        return {day: days[day] for day in sorted(days, key=lambda day: (not day, day))}

    def days(self) -> list[Day]:
        return [self._row(day, attempts) for day, attempts in self.by_day().items()]

    def _row(self, day: str, attempts: Sequence[Attempt]) -> Day:
        awards = [each.award for each in attempts if each.award is not None]
        totals = [points(a.award, a.dd) for a in attempts if a.award is not None and a.dd]
        rises_m = [each.rise_m for each in attempts if each.rise_m is not None]
        rotations = [each.rotation for each in attempts]
        return Day(
            *(day, self.diver, self.dive, self.height_m, len(attempts)),
            marked=sum(each.marked for each in attempts),
            median=round(median(awards), 2) if awards else None,
            best=max(awards, default=None),
            best_total=max(totals, default=None),
            rise_m=round(median(rises_m), 2) if rises_m else None,
            short=rotations.count("short"),
            over=rotations.count("over"),
        )


def points(award: float, dd: float) -> float:
    """Unlike `rules.total`, from every digit: a median or a panel's mean may have two decimals."""
    return round(3 * award * dd + 1e-9, 2)


def histories(dives: Iterable[KnownDive]) -> list[History]:
    """By diver, height and dive. A dive with no diver or no number may be anyone's or anything,
    so it is a history of its own."""
    key_of, order_of = cache(name_key), cache(name_order)
    spellings: dict[str, str] = {}
    groups = defaultdict(list)
    for known in dives:
        attempt = _attempt(known)
        if attempt.award is None and not attempt.dive:
            continue
        key = key_of(attempt.diver)
        diver = spellings.setdefault(key, attempt.diver if key else "")
        alone = 0 if key and attempt.dive else known.id
        groups[diver, attempt.dive, attempt.height_m, alone].append(attempt)
    found = [History(*group[:3], attempts) for group, attempts in groups.items()]
    return sorted(found, key=lambda h: (order_of(h.diver), h.height_m or 0, order_of(h.dive)))


def season_rows(found: Iterable[History]) -> list[Day]:
    rows = [*history.days() for history in found]
    return sorted(rows, key=lambda row: (not row.day, row.day))


def _attempt(known: KnownDive) -> Attempt:
    row, said = known.row, known.said
    dive, height_m = said.dive or said.accepted_dive or row.dive, said.height_m or row.height_m
    as_scored = (dive, height_m) == (row.dive, row.height_m)
    award = row.score if row.coach_score is None else row.coach_score
    return Attempt(
        *(row.recorded[:10], known.diver, dive, height_m),
        dd=row.dd if as_scored and row.dd else _listed_dd(dive, height_m),
        award=award and round(award, 2),
        marked=said.marked,
        rise_m=row.rise_m,
        entry_angle_deg=row.entry_angle_deg,
        rotation=row.rotation,
        losses=None if row.score is None or said.failed else known.losses,
    )


@cache
def _listed_dd(dive: str, height_m: float | None) -> float | None:
    return rules.dd(rules.parse_dive(dive), height_m) if dive and height_m else None
