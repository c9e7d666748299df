"""Dive numbers: what they mean, which are legal and what they are called."""

import re
from dataclasses import dataclass, replace

from divescore.errors import DivescoreError

DIRECTIONS = {1: "forward", 2: "back", 3: "reverse", 4: "inward"}
POSITIONS = {"A": "straight", "B": "pike", "C": "tuck", "D": "free"}

_FORMS = (
    r"(?P<direction>[1-4])(?:0|(?P<flying>1))(?P<somersaults>[1-9]|1[0-3])",
    r"5(?P<direction>[1-4])(?P<somersaults>[1-9])(?P<twists>[1-9])",
    r"6(?P<direction>[1-3])(?P<somersaults>[1-9])(?P<twists>[1-9])?",
    r"600",
)


@dataclass(frozen=True)
class Dive:
    """A dive as it is announced. `direction` is a key of DIRECTIONS, or 0 for 600A."""

    direction: int
    half_somersaults: int
    half_twists: int
    position: str
    armstand: bool = False
    flying: bool = False

    @property
    def number(self) -> str:
        """The number with its position, such as 105B."""
        if self.armstand or self.half_twists:
            group = f"{6 if self.armstand else 5}{self.direction}"
        else:
            group = f"{self.direction}{int(self.flying)}"
        return f"{group}{self.half_somersaults}{self.half_twists or ''}{self.position}"

    @property
    def name(self) -> str:
        """The dive in words, such as Forward 2½ somersaults pike."""
        plain = self.half_somersaults == (0 if self.armstand else 1)
        words = (
            "armstand" if self.armstand else "",
            DIRECTIONS.get(self.direction, ""),
            "flying" if self.flying else "",
            "dive" if plain else _count(self.half_somersaults, "somersault"),
            _count(self.half_twists, "twist") if self.half_twists else "",
            POSITIONS[self.position],
        )
        return " ".join(filter(None, words)).capitalize()

    @property
    def faces_water(self) -> bool:
        """Whether the diver stands facing the water. Once up in an armstand, the chest faces
        the other way."""
        return self.direction not in (2, 4)

    @property
    def spins_forward(self) -> bool:
        return self.direction in (1, 4)

    @property
    def head_first(self) -> bool:
        return bool(self.half_somersaults % 2) != self.armstand


def parse_dive(text: str) -> Dive:
    """Read a dive number such as 105B or "105 b". A dive with one legal position may omit it."""
    digits, position = re.findall(r"^(.*?)([A-Z]?)$", re.sub(r"[\s-]", "", text).upper())[0]
    match = next(filter(None, (re.fullmatch(form, digits) for form in _FORMS)), None)
    if match is None:
        raise DivescoreError(f"{text.strip()!r} is not a dive number, such as 105B or 5132D")
    parts = {name: int(digit) for name, digit in match.groupdict("0").items()}
    dive = Dive(
        direction=parts.get("direction", 0),
        half_somersaults=parts.get("somersaults", 0),
        half_twists=parts.get("twists", 0),
        position=position,
        armstand=digits.startswith("6"),
        flying=bool(parts.get("flying")),
    )
    legal = _legal_positions(dive)
    if not position and len(legal) == 1:
        return replace(dive, position=legal)
    if position and position in legal:
        return dive
    choices = " or ".join(f"{digits}{letter} ({POSITIONS[letter]})" for letter in legal)
    fault = f"{digits}{position} is not a legal dive" if position else f"{digits} needs a position"
    raise DivescoreError(f"{fault}: write {choices}")


def _legal_positions(dive: Dive) -> str:
    if not dive.half_somersaults:
        return "A"
    if not dive.half_twists:
        return "BC" if dive.flying else "ABC"
    if dive.half_somersaults == 1 and not dive.armstand:
        return "ABC"
    # An armstand double with a full twist or more is free: 6241B, but 6243D.
    free_double = dive.armstand and dive.half_somersaults == 4 and dive.half_twists > 1
    return "D" if dive.half_somersaults < 4 or free_double else "BC"


def _count(halves: int, noun: str) -> str:
    return f"{halves // 2 or ''}{'½' * (halves % 2)} {noun}{'s' * (halves > 2)}"
