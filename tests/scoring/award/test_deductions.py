from math import nan

import numpy as np
import pytest

LOW = {"up_s": 0.28, "down_s": 0.52}


def test_awards_sit_on_the_judges_scale(assessed):
    assert assessed().award.score >= 9.5
    low_and_loose = assessed(entry_angle_deg=18, tightest_deg=100, splash_m2=0.9, **LOW)
    assert 4 <= low_and_loose.award.score <= 5


@pytest.mark.parametrize("angle_deg", [-80, 80])
def test_a_flat_landing_is_under_three_however_good_the_rest(assessed, angle_deg):
    assert assessed(entry_angle_deg=angle_deg).award.score < 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("entry_angle_deg", (-16, -30, -50)),
        ("takeoff_lean_deg launch_deg", (18, 24, 30)),
        ("tightest_deg", (130, 115, 100)),
        ("knees_deg", (20, 35, 50)),
        ("hips_at_entry_deg", (40, 60, 80)),
        ("distance_m", (0.6, 0.45, 0.3)),
        ("splash_m2", (0.6, 1.2, 2.4)),
        ("up_s", (0.45, 0.35, 0.25)),
    ],
)
def test_the_award_falls_as_a_fault_grows(assessed, name, values):
    faults = [dict.fromkeys(name.split(), value) for value in values]
    scores = [assessed(**fault).award.score for fault in ({}, *faults)]
    assert all(worse < better - 0.15 for better, worse in zip(scores, scores[1:], strict=False))


def test_what_was_not_seen_is_not_rewarded_and_widens_the_range(assessed):
    seen, unseen = assessed().award, assessed(entry_angle_deg=nan, splash_m2=nan).award
    assert unseen.score < seen.score - 0.5
    assert np.ptp(unseen.printed()) > np.ptp(seen.printed()) + 0.4


def test_a_doubtful_angle_moves_the_award_less_and_is_not_given(assessed):
    def swing(sd):
        good, bad = (assessed(doubts={"entry_angle_deg": sd}, entry_angle_deg=a) for a in (0, 15))
        return good.award.score - bad.award.score, bad.rotation

    (sure, word), (doubtful, blank) = swing(4), swing(20)
    assert doubtful < sure
    assert (word, blank) == ("over", "")


def test_what_is_low_depends_on_the_board_and_the_take_off(assessed):
    rise = {"up_s": 0.45, "down_s": 0.64}
    assert assessed("403B", **rise).deductions.low < assessed("103B", **rise).deductions.low / 2
    assert assessed("103B", 10, **rise).deductions.low < 0.01


def test_a_lean_that_does_not_throw_the_diver_out_costs_nothing(assessed):
    assert assessed(takeoff_lean_deg=22, launch_deg=9).deductions.lean < 0.01
    assert assessed(takeoff_lean_deg=22, launch_deg=22).deductions.lean > 0.5


def test_taking_one_springboard_for_the_other_does_not_change_the_rise(assessed):
    from_three = {"up_s": 0.55, "down_s": 0.96}
    for timing, rise_m in (({}, 1.57), (from_three, 1.5)):
        rises_m = [assessed(**timing).measurements.rise_m(height_m) for height_m in (1, 3)]
        assert rises_m == pytest.approx([rise_m] * 2, abs=0.02)


def test_the_range_of_a_flawless_dive_allows_for_faults_that_are_not_measured(assessed):
    score, low, _ = assessed().award.printed()
    assert score - low > 1.3
