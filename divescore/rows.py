"""What divescore says about one dive, or about a file without one."""

from dataclasses import Field, dataclass, field, fields
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    OK = "ok"
    UNCALIBRATED = "uncalibrated"  # scored, on footage unlike any the award was fitted to
    UNJUDGED = "unjudged"  # a dive with its entry but no score
    INCOMPLETE = "incomplete"  # no entry shown
    NO_DIVE = "no_dive"
    UNREADABLE = "unreadable"


def _number(decimals: int) -> Any:
    """A column that may be blank, and is printed to so many decimals."""
    return field(default=None, metadata={"decimals": decimals})


@dataclass(frozen=True)
class Row:
    """One row of the output. The fields are its columns, in order."""

    file: str
    entry_s: float | None = _number(2)
    diver: str = ""
    dive: str = ""
    dive_name: str = ""
    height_m: float | None = None
    dd: float | None = _number(1)
    score: float | None = _number(1)
    score_low: float | None = _number(1)
    score_high: float | None = _number(1)
    total: float | None = _number(2)
    commentary: str = ""
    status: Status = Status.OK
    note: str = ""
    rotation: str = ""
    entry_angle_deg: float | None = _number(0)
    splash: str = ""
    flight_s: float | None = _number(2)
    rise_m: float | None = _number(2)
    distance_m: float | None = _number(2)
    coach_score: float | None = None
    coach_dive: str = ""
    coach_height_m: float | None = None
    # Newer columns come last, so that a spreadsheet's formulas keep their cells.
    recorded: str = ""
    takeoff_lean_deg: float | None = _number(0)
    launch_deg: float | None = _number(0)
    tightest_deg: float | None = _number(0)
    knees_deg: float | None = _number(0)
    come_out_s: float | None = _number(2)
    hips_at_entry_deg: float | None = _number(0)
    coach_comment: str = ""

    def cells(self) -> dict[str, str]:
        """Each column as it is printed, with "" for a blank."""
        return {column.name: _print(getattr(self, column.name), column) for column in fields(self)}


COLUMNS = tuple(column.name for column in fields(Row))
ROTATIONS, SPLASHES = ("short", "vertical", "over"), ("small", "some", "big")


def join_notes(*notes: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, notes)))


def _print(value: str | float | None, column: Field[Any]) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return str(value)
    if "decimals" in column.metadata:
        return f"{float(value):z.{column.metadata['decimals']}f}"
    return f"{round(float(value), 2):g}"
