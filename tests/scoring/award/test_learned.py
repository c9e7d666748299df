import numpy as np

from divescore.rules import parse_dive
from divescore.scoring.award.assess import Assessment, Award
from divescore.scoring.award.geometry import Deductions, geometric_award
from divescore.scoring.award.learned import VenueAward, most_telling


def dives(count, seed, numbers=("103B", "203C", "403C"), scene=0.0):
    rng, made = np.random.default_rng(seed), []
    for index in range(count):
        lost = Deductions(*rng.exponential(0.5, 7))
        score, dive = geometric_award(lost), parse_dive(numbers[index % len(numbers)])
        looks = rng.normal(0, 0.1, 50)
        made.append(
            Assessment(
                Award(score, 1.1, False),
                dive,
                1,
                None,
                lost,
                "",
                "",
                0,
                score,
                looks,
                looks + scene,
            )
        )
    return made


def marks(assessed, seed=0):
    """A strict coach, who hates a splash and is harder still on back dives."""
    exact = [
        a.award.score - 1 - 0.8 * a.deductions.splash - (a.dive.direction == 2) for a in assessed
    ]
    return exact + np.random.default_rng(seed).normal(0, 0.3, len(assessed))


def error(known, others):
    awards = VenueAward(known, marks(known)).awards(others)
    return np.abs([award.score for award in awards] - marks(others, 1)).mean()


def test_more_marks_teach_more_of_what_the_coach_rewards():
    others = dives(100, 1)
    uncalibrated = np.abs([each.award.score for each in others] - marks(others, 1)).mean()
    few, thirty, many = (error(dives(count, 0), others) for count in (5, 30, 150))
    assert many < thirty < few < uncalibrated / 2
    assert thirty < 0.35


def test_the_refitted_range_holds_about_four_marks_in_five():
    known, others = dives(60, 0), dives(300, 1)
    awards = VenueAward(known, marks(known)).awards(others)
    held = [
        abs(a.score - mark) <= a.half_range
        for a, mark in zip(awards, marks(others, 1), strict=True)
    ]
    assert 0.72 < np.mean(held) < 0.9


def test_another_pool_stays_uncalibrated():
    known = dives(20, 0)
    here, elsewhere = VenueAward(known, marks(known)).awards(dives(1, 1) + dives(1, 1, scene=1.0))
    assert here.calibrated
    assert not elsewhere.calibrated


def test_suggestions_go_to_the_kind_of_dive_that_has_no_marks():
    candidates = dives(20, 1, ["103B"]) + dives(6, 2, ["303C"])
    chosen = most_telling(dives(40, 0, ["103B"]), candidates, 3)
    assert len(set(chosen)) == 3
    assert chosen[0] >= 20
