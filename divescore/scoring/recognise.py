"""Chooses the dive and its height among those in the table, or says why it will not."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from divescore.network.reading import TABLE
from divescore.rules import HEIGHTS_M, Dive, listed_dives
from divescore.rules.difficulty import LOWEST_PLATFORM_M
from divescore.scoring.notes import Note

SURE_OF_DIVE = 0.7  # below this the runner-up is too close to name either
SURE_OF_UNCLEAR_DIVE = 0.95  # a change of speed or a hidden stretch upsets the count of somersaults
SURE_OF_HEIGHT = 0.85  # a wrong height is a wrong total
SURE_TO_DISAGREE = 0.9  # what a person announced is doubted only on strong evidence

RARE_ODDS = 0.15  # flying dives, and twisters of under 1½ somersaults, are seldom performed
# How many times likelier a venue's known boards and dives are. They never rule the others out.
KNOWN_BOARD_ODDS, KNOWN_DIVE_ODDS = 10.0, 5.0

_DIVES = listed_dives()
_ODDS = np.array(
    [RARE_ODDS if d.flying or (d.half_twists and d.half_somersaults < 3) else 1 for d, _ in TABLE]
)
_PLACES = {dive: place for place, dive in enumerate(_DIVES)}
_DIVE_OF = np.array([_PLACES[dive] for dive, _ in TABLE])
_HEIGHT_OF = np.array([HEIGHTS_M.index(height_m) for _, height_m in TABLE])
_HEIGHT_M = np.array(HEIGHTS_M)[_HEIGHT_OF]


@dataclass(frozen=True)
class Recognition:
    """`dive` and `height_m` are None when unsure; the likeliest are there regardless."""

    dive: Dive | None
    height_m: float | None
    likeliest_dive: Dive
    likeliest_height_m: float
    notes: tuple[str, ...]


@lru_cache(8)
def table_odds(
    heights_m: frozenset[float | None], dives: frozenset[Dive | None] = frozenset()
) -> np.ndarray:
    """A factor for the chance of each entry of `TABLE`, where these have been seen before."""
    return np.array(
        [KNOWN_BOARD_ODDS ** (h in heights_m) * KNOWN_DIVE_ODDS ** (d in dives) for d, h in TABLE]
    )


def _ranked(chances: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares = np.bincount(classes, chances + 1e-30)
    order = np.argsort(-shares)
    return order, shares[order] / shares.sum()


def recognise(
    chances: np.ndarray, dive: Dive | None, height_m: float | None, clear: bool = True
) -> Recognition:
    """From the chance of each entry of `TABLE`, and the dive and height if they were announced.

    A `clear` flight was in sight, and at one speed, throughout.
    """
    notes, chances = [], chances * _ODDS
    possible = (LOWEST_PLATFORM_M if dive and dive.armstand else 0) <= _HEIGHT_M
    order, shares = _ranked(chances * possible, _HEIGHT_OF)
    seen_m = HEIGHTS_M[order[0]]
    if height_m is None:
        if clear and shares[0] >= SURE_OF_HEIGHT:
            height_m = seen_m
        else:
            notes.append(Note.UNCLEAR_HEIGHT.value)
    elif clear and seen_m != height_m and shares[0] >= SURE_TO_DISAGREE:
        notes.append(Note.OTHER_HEIGHT.format(seen_m))

    at_height = True if height_m is None else height_m == _HEIGHT_M
    order, shares = _ranked(chances * at_height, _DIVE_OF)
    seen, runner_up = (_DIVES[index] for index in order[:2])
    if dive is None:
        if shares[0] >= (SURE_OF_DIVE if clear else SURE_OF_UNCLEAR_DIVE):
            dive = seen
        else:
            notes.append(Note.UNSURE_DIVE.format(seen.number, runner_up.number))
    elif clear and seen != dive and shares[0] >= SURE_TO_DISAGREE:
        notes.append(Note.OTHER_DIVE.format(dive.number, seen.number))
    return Recognition(dive, height_m, dive or seen, height_m or seen_m, tuple(notes))
