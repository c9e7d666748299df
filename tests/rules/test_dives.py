import pytest

from divescore.errors import DivescoreError
from divescore.rules import Dive, listed_dives, parse_dive


@pytest.mark.parametrize(
    ("text", "dive", "name"),
    [
        ("105 b", Dive(1, 5, 0, "B"), "Forward 2½ somersaults pike"),
        ("201A", Dive(2, 1, 0, "A"), "Back dive straight"),
        ("1011c", Dive(1, 11, 0, "C"), "Forward 5½ somersaults tuck"),
        ("412B", Dive(4, 2, 0, "B", flying=True), "Inward flying 1 somersault pike"),
        ("5132", Dive(1, 3, 2, "D"), "Forward 1½ somersaults 1 twist free"),
        ("5311A", Dive(3, 1, 1, "A"), "Reverse dive ½ twist straight"),
        ("6243", Dive(2, 4, 3, "D", armstand=True), "Armstand back 2 somersaults 1½ twists free"),
        ("600", Dive(0, 0, 0, "A", armstand=True), "Armstand dive straight"),
    ],
)
def test_a_number_gives_the_dive_and_its_name(text, dive, name):
    assert parse_dive(text) == dive
    assert dive.name == name


def test_every_listed_dive_reads_back_from_its_number():
    assert all(parse_dive(dive.number) == dive for dive in listed_dives())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a dive number"),
        ("705B", "not a dive number"),
        ("100A", "not a dive number"),
        ("641C", "not a dive number"),
        ("303", "303 needs a position: write 303A"),
        ("105D", "105D is not a legal dive"),
        ("105E", "105E is not a legal dive"),
        ("113A", "write 113B .pike. or 113C .tuck.$"),
        ("5132B", "write 5132D"),
        ("5152D", "write 5152B"),
    ],
)
def test_an_illegal_dive_is_refused_with_the_reason(text, message):
    with pytest.raises(DivescoreError, match=message):
        parse_dive(text)


@pytest.mark.parametrize(
    ("number", "faces_water", "spins_forward", "head_first"),
    [
        ("103B", True, True, True),
        ("202C", False, False, False),
        ("5331D", True, False, True),
        ("404C", False, True, False),
        ("624C", False, False, True),
        ("611A", True, True, False),
    ],
)
def test_a_dive_knows_its_start_spin_and_entry(number, faces_water, spins_forward, head_first):
    dive = parse_dive(number)
    assert dive.faces_water == faces_water
    assert dive.spins_forward == spins_forward
    assert dive.head_first == head_first
