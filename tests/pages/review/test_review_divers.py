from types import SimpleNamespace

import pytest

from divescore.pages.review.divers import FREE_KEYS, Roster, turns
from divescore.venue import Said


@pytest.mark.parametrize(
    ("order", "said", "expected"),
    [
        ("ABC", ".....", "ABCAB"),
        ("ABC", ".c...", "A-ABC"),  # B missed a turn
        ("ABC", ".a...", "A-BCA"),  # A went twice
        ("ABC", ".z...", "A-BCA"),  # a guest cut in
        ("ABC", ".x...", "A-BCA"),  # not a dive
        ("ABAC", "..a..", "AB-CA"),
    ],
)
def test_a_rotation_follows_what_the_coach_says(order, said, expected):
    marks = (Said(diver=each.strip(".x"), not_a_dive=each == "x") for each in said)
    named = turns(order, [SimpleNamespace(said=each) for each in marks])
    assert "".join(name or "-" for name in named) == expected


def test_each_diver_has_one_spelling_and_a_key_of_their_own():
    roster = Roster(["Diver B", "Diver A"], [])
    assert roster.enrol("diver b") == "Diver B"
    for number in range(20):
        roster.enrol(f"Diver {number}")
    keys = [chip["key"] for chip in roster.chips()]
    assert keys[:2] == ["b", "a"]
    assert sorted(filter(None, keys)) == list(FREE_KEYS)
