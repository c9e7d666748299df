from dataclasses import replace
from math import nan

import pytest

from divescore.scoring.award.assessment import Award
from divescore.scoring.comment.coach import comment, losses

LOW = {"up_s": 0.25, "down_s": 0.51}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"entry_angle_deg": -26}, "26° short on entry. Hold the shape a moment longer."),
        ({"entry_angle_deg": 40}, "40° over on entry. Come out a moment sooner."),
        ({"tightest_deg": 105}, "An open pike (105°). Squeeze the pike shut."),
        ({"knees_deg": 45}, "Soft knees (45°). Lock your knees."),
        ({"hips_at_entry_deg": 80}, "Still bent 80° at the water. Come out sooner"),
        ({"distance_m": 0.4}, "Close, 0.4 m from the board."),
        ({"splash_m2": 1.6}, "A big splash."),
        (LOW, "Low, rising 0.3 m. Wait for the board"),
    ],
)
def test_a_fault_comes_with_its_number_and_a_correction(assessed, fault, said):
    assert said in comment(assessed(**fault))


def test_the_cause_is_named_first_and_is_what_is_corrected(assessed):
    assert comment(assessed(takeoff_lean_deg=25, launch_deg=28, distance_m=2.3, **LOW)).endswith(
        "Leaning 25° out at take-off, so low, rising 0.3 m, and 2.3 m from the board. "
        "Stand up before you throw."
    )


def test_a_dive_is_compared_with_what_is_usual_at_its_venue(assessed):
    low, high = assessed(**LOW), assessed(splash_m2=nan, entry_angle_deg=nan)
    assert "high, rising 1.6 m" in comment(high).lower()
    assert "rising" not in comment(replace(high, usual=high.deductions))
    assert "rising" not in comment(replace(low, usual=low.deductions))


def test_the_words_do_not_follow_the_score(assessed):
    dive = assessed(knees_deg=45)
    assert len({comment(replace(dive, award=Award(s, 1, True))) for s in (2, 6, 9.5)}) == 1


def test_nothing_is_said_of_what_was_not_well_seen(assessed):
    doubts = {"entry_angle_deg": 25, "tightest_deg": 25}
    words = comment(assessed(doubts=doubts, entry_angle_deg=25, tightest_deg=100, splash_m2=nan))
    assert not any(word in words.lower() for word in ("entry", "pike", "splash"))


def test_a_platform_twister_gets_no_remark_on_height_or_shape(assessed):
    words = comment(assessed("5253B", 10, tightest_deg=100, up_s=0.1)).lower()
    assert "rising" not in words
    assert "pike" not in words


def test_an_entry_that_is_still_bent_is_not_praised_as_vertical(assessed):
    assert "vertical" in comment(assessed(splash_m2=nan)).lower()
    assert "vertical" not in comment(assessed(splash_m2=nan, hips_at_entry_deg=60, **LOW)).lower()


def test_no_distance_is_praised(assessed):
    assert "board" not in comment(assessed(distance_m=1.1))


def test_the_faults_listed_cost_no_more_than_the_score_has_lost(assessed):
    smack = assessed(entry_angle_deg=-80, splash_m2=2.5)
    assert sum(loss.marks for loss in losses(smack, 8.5)) == pytest.approx(1.5)
    assert losses(smack, 2)[0].fault == "rotation"
