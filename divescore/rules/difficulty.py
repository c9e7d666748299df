"""The World Aquatics table of degrees of difficulty (DD)."""

import csv
from functools import cache
from importlib.resources import files

from divescore.errors import DivescoreError
from divescore.rules.dives import Dive, parse_dive

HEIGHTS_M = (1.0, 3.0, 5.0, 7.5, 10.0)
LOWEST_PLATFORM_M = 5.0


def dd(dive: Dive, height_m: float) -> float | None:
    """The dive's DD from this height, or None where the table does not list it."""
    return _table().get((dive, height_m))


@cache
def listed_dives(height_m: float | None = None) -> tuple[Dive, ...]:
    """The dives that the table lists at this height, or at any, in the table's order."""
    return tuple(dict.fromkeys(dive for dive, at in _table() if height_m in (None, at)))


def check_height(dive: Dive | None, height_m: float) -> None:
    """Refuse a height that no board has, or from which the dive may not be done."""
    if height_m not in HEIGHTS_M:
        raise DivescoreError(f"no board is {height_m:g} m high: use 1, 3, 5, 7.5 or 10")
    if dive and dive.armstand and height_m < LOWEST_PLATFORM_M:
        raise DivescoreError(
            f"{dive.number} is an armstand, which needs a platform, not a {height_m:g} m "
            "springboard"
        )


@cache
def _table() -> dict[tuple[Dive, float], float]:
    lines = files(__package__).joinpath("dd_table.csv").read_text("utf-8").splitlines()
    return {
        (parse_dive(row["dive"] + row["position"]), float(row["height_m"])): float(row["dd"])
        for row in csv.DictReader(lines)
    }
