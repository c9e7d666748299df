from dataclasses import replace
from math import nan
from types import SimpleNamespace

import pytest

from divescore.analyse.measure import Measurements
from divescore.rules import parse_dive
from divescore.scoring.award.geometry import deduct, geometric_award, splash_word
from divescore.scoring.award.line import rotation_word
from divescore.scoring.comment.coach import comment, losses

DIVE = parse_dive("103B")
FLAWLESS = Measurements(
    entry_angle_deg=1,
    entry_bend_deg=5,
    knees_deg=3,
    tightest_deg=152,
    splash_m2=0.3,
    distance_m=1.2,
    up_s=0.57,
    down_s=0.72,
)
LOW_AND_LOOSE = replace(
    FLAWLESS, entry_angle_deg=10, tightest_deg=100, splash_m2=0.7, up_s=0.28, down_s=0.52
)
SMACK = replace(FLAWLESS, entry_angle_deg=-80, splash_m2=2.5, up_s=0.45, down_s=0.63)


def award(measured):
    return geometric_award(deduct(measured, DIVE, 1))


def assessed(measured, dive=DIVE, height_m=1):
    return SimpleNamespace(
        dive=dive,
        height_m=height_m,
        measurements=measured,
        deductions=deduct(measured, dive, height_m),
        rotation=rotation_word(measured.entry_angle_deg, confidence=measured.angle_confidence),
        splash=splash_word(measured, height_m),
    )


def words(measured):
    return comment(assessed(measured), award(measured))


def test_awards_sit_on_the_judges_scale():
    assert 8.5 <= award(FLAWLESS) <= 9.5
    assert 4 <= award(LOW_AND_LOOSE) <= 5
    assert award(SMACK) < 3


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"entry_angle_deg": -16}, "a little short on entry"),
        ({"entry_angle_deg": 40}, "well over on entry"),
        ({"tightest_deg": 110}, "a loose pike"),
        ({"knees_deg": 45}, "soft knees"),
        ({"distance_m": 0.4}, "close to the board"),
        ({"splash_m2": 1.6}, "a big splash"),
        ({"up_s": 0.3, "down_s": 0.53}, "low off the take-off"),
    ],
)
def test_each_fault_costs_marks_and_is_named(fault, said):
    faulty = replace(FLAWLESS, **fault)
    assert award(faulty) < award(FLAWLESS) - 0.4
    assert said in words(faulty)


def test_what_was_not_seen_is_neither_praised_nor_rewarded():
    unseen = replace(FLAWLESS, entry_angle_deg=nan, splash_m2=nan)
    assert award(unseen) < award(FLAWLESS)
    assert not {"entry", "splash"} & set(words(unseen).replace(",", " ").replace(".", " ").split())


def test_a_barely_seen_fault_costs_about_the_usual_and_is_not_named():
    doubts = {"angle_confidence": 0.1, "shape_confidence": 0.1, "rise_confidence": 0.1}
    bad, good = (
        replace(each, entry_angle_deg=15, splash_m2=0.3, **doubts)
        for each in (LOW_AND_LOOSE, FLAWLESS)
    )
    assert 0 < award(good) - award(bad) < 0.4
    assert words(bad) == words(good) == "Satisfactory: little splash."


def test_a_platform_twister_gets_no_remark_on_height_or_shape():
    dive = parse_dive("5253B")
    assert comment(assessed(LOW_AND_LOOSE, dive, 10), 5.0) == "Satisfactory: little splash."


def test_only_a_good_vertical_entry_is_a_rip():
    assert words(FLAWLESS) == "Very good: a rip entry."
    assert "rip" not in words(replace(FLAWLESS, entry_angle_deg=20))


def test_the_faults_listed_cost_no_more_than_the_score_has_lost():
    assert sum(loss.marks for loss in losses(assessed(SMACK), 8.5)) == pytest.approx(1.5)
    assert losses(assessed(SMACK), 2)[0].words == "well short on entry"
