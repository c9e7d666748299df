"""Telling when a person has typed over one of divescore's guesses in its own CSV."""

import re
from collections.abc import Mapping

from divescore.errors import DivescoreError
from divescore.rules import HEIGHTS_M, dd, parse_dive, total
from divescore.sheet.cells import height_m, number


def retyped_dive(cells: Mapping[str, str]) -> bool:
    """Whether `dive` no longer goes with `dive_name`."""
    if not cells.get("dive") or "dive_name" not in cells:
        return False
    if not cells["dive_name"] and cells.get("dd"):  # divescore named it; the name was cleared
        return False
    try:
        return _plain(parse_dive(cells["dive"]).name) != _plain(cells["dive_name"])
    except DivescoreError:
        return True


def retyped_score(cells: Mapping[str, str]) -> bool:
    """Whether `score` no longer goes with its range, or with `dd` and `total`."""
    if not cells.get("score"):
        return False
    if cells.get("score_low") == "" and cells.get("status", "ok") not in ("ok", "uncalibrated"):
        return True
    if not (cells.get("dd") and cells.get("total")):
        return False
    try:
        score, difficulty, points = (number(cells[name]) for name in ("score", "dd", "total"))
    except DivescoreError:
        return True
    # Loose enough for a total that a spreadsheet shows to one decimal.
    return abs(total(score, difficulty) - points) > 0.06


def retyped_height(cells: Mapping[str, str]) -> bool:
    """Whether `height_m` stands where divescore asked for it, or beside another board's DD."""
    if not cells.get("height_m") or cells.get("coach_height_m"):
        return False
    if "give --height" in cells.get("note", "") or cells.get("score") == "":
        return True
    try:
        dive, printed = parse_dive(cells.get("dive", "")), number(cells.get("dd", ""))
        boards = [each for each in HEIGHTS_M if dd(dive, each) == printed]
        return (
            bool(boards) and height_m(cells["height_m"]) not in boards and not retyped_dive(cells)
        )
    except DivescoreError:
        return False


def _plain(name: str) -> str:
    """A spreadsheet that garbles the ½ must not turn a guess into a label."""
    return re.sub(r"[^a-z0-9 ]+", "?", name.lower())
