"""What the page sends about a dive, checked as a sheet's cells are."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from divescore.errors import DivescoreError
from divescore.rules import check_height, parse_dive
from divescore.sheet import cells
from divescore.venue import Said

LONGEST_NAME, LONGEST_COMMENT = 100, 2000


def text(value: object, longest: int) -> str:
    if not isinstance(value, str):
        raise DivescoreError(f"{value!r} is not text")
    if len(value) > longest:
        raise DivescoreError(f"that is longer than {longest} letters")
    return value.encode(errors="replace").decode().strip()


def name(value: object) -> str:
    return " ".join(text(value, LONGEST_NAME).split())


def _number(value: object) -> str:
    typed = " ".join(text(value, LONGEST_NAME).split())
    return typed and parse_dive(typed).number


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise DivescoreError(f"{value!r} is neither true nor false")
    return value


READERS: dict[str, Callable[[Any], Any]] = {
    "score": lambda value: None if value is None else cells.award(str(value)),
    "height_m": lambda value: None if value is None else cells.height_m(str(value)),
    "dive": _number,
    "accepted_dive": _number,
    "diver": name,
    "comment": lambda value: text(value, LONGEST_COMMENT),
    "failed": _flag,
    "not_a_dive": _flag,
}


def changed(said: Said, changes: dict[str, Any]) -> Said:
    """Only what is named changes, so that two tabs do not undo each other."""
    if unknown := changes.keys() - READERS.keys():
        raise DivescoreError(f"a dive has no {min(unknown)!r}")
    read = {field: READERS[field](value) for field, value in changes.items()}
    if read.get("failed") or read.get("score") == 0:
        read |= {"score": None, "failed": True}
    elif read.get("score"):
        read["failed"] = False
    said = replace(said, **read)
    if said.height_m and read.keys() & {"dive", "height_m"}:
        check_height(parse_dive(said.dive) if said.dive else None, said.height_m)
    return said
