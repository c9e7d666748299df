import numpy as np

from divescore.network.reading import TABLE
from divescore.rules import parse_dive
from divescore.scoring.recognise import recognise


def chances(*entries):
    table = np.full(len(TABLE), 1e-9)
    for number, height_m, chance in entries:
        table[TABLE.index((parse_dive(number), height_m))] = chance
    return table


def test_two_close_dives_leave_a_blank_and_are_both_named():
    seen = recognise(chances(("105B", 3, 0.52), ("105C", 3, 0.48)), None, None)
    assert (seen.dive, seen.height_m) == (None, 3)
    assert "105B or 105C" in seen.notes[0]


def test_an_unclear_height_is_blank_and_asked_for():
    seen = recognise(chances(("103B", 1, 0.6), ("103B", 3, 0.4)), None, None)
    assert (seen.dive.number, seen.height_m) == ("103B", None)
    assert "--height" in seen.notes[0]


def test_a_changing_playback_speed_gives_no_height():
    assert recognise(chances(("103B", 1, 1)), None, None, clear=False).height_m is None


def test_a_given_height_rules_out_dives_not_listed_there():
    seen = recognise(chances(("624C", 5, 0.7), ("205C", 3, 0.3)), None, 3)
    assert seen.dive.number == "205C"


def test_what_was_announced_wins_and_the_disagreement_is_noted():
    seen = recognise(chances(("105B", 3, 1)), parse_dive("103B"), 1)
    assert (seen.dive.number, seen.height_m) == ("103B", 1)
    assert "from 3 m" in seen.notes[0]
    seen = recognise(chances(("105B", 3, 1)), parse_dive("103B"), None)
    assert seen.notes == ("announced as 103B, but the video looks like 105B",)
