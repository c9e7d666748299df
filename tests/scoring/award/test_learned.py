from dataclasses import replace

import numpy as np
import pytest

from divescore.analyse.codec import flatten, unflatten
from divescore.scoring.award.learned import VenueAward, most_telling


@pytest.fixture
def dives(assessed):
    def make(count, seed, numbers=("103B", "203C", "403C"), scene=0.0):
        rng, made = np.random.default_rng(seed), []
        for index in range(count):
            dive = assessed(
                numbers[index % len(numbers)],
                entry_angle_deg=rng.normal(0, 15),
                tightest_deg=rng.normal(125, 12),
                splash_m2=rng.lognormal(-0.5, 0.7),
                up_s=rng.normal(0.38, 0.06),
            )
            looks = rng.normal(0, 0.1, 50)
            made.append(replace(dive, appearance=looks, scene=looks + scene))
        return made

    return make


def marks(assessed, seed=0):
    """A strict coach, who hates a splash and is harder still on back dives."""
    exact = [
        a.award.score - 1 - 0.8 * a.deductions.splash - (a.dive.direction == 2) for a in assessed
    ]
    return exact + np.random.default_rng(seed).normal(0, 0.3, len(assessed))


def fitted(known):
    return VenueAward.fit(known, marks(known))


def error(known, others):
    return np.abs([award.score for award in fitted(known).awards(others)] - marks(others, 1)).mean()


def test_more_marks_teach_more_of_what_the_coach_rewards(dives):
    others = dives(100, 1)
    uncalibrated = np.abs([each.award.score for each in others] - marks(others, 1)).mean()
    few, thirty, many = (error(dives(count, 0), others) for count in (5, 30, 150))
    assert many < thirty < few < uncalibrated / 2
    assert thirty < 0.35


def test_a_coach_may_ask_for_a_tighter_tuck_than_the_deductions_do(dives, assessed):
    def tucks(*angles_deg):
        return [
            replace(
                assessed("103C", tightest_deg=deg), appearance=like.appearance, scene=like.scene
            )
            for deg, like in zip(angles_deg, dives(len(angles_deg), 0), strict=True)
        ]

    angles_deg = np.linspace(142, 165, 20)
    venue = VenueAward.fit(tucks(*angles_deg), 5 + (angles_deg - 142) / 10)
    tight, tighter = tucks(145, 162)
    assert tight.deductions == tighter.deductions
    low, high = venue.awards([tight, replace(tight, margins=tighter.margins)])
    assert high.score - low.score > 0.85  # half of what the coach gives for it


def test_the_refitted_range_holds_about_four_marks_in_five(dives):
    others = dives(300, 1)
    awards = zip(fitted(dives(60, 0)).awards(others), marks(others, 1), strict=True)
    assert 0.72 < np.mean([abs(a.score - mark) <= a.half_range for a, mark in awards]) < 0.9


def test_another_pool_stays_uncalibrated(dives):
    here, elsewhere = fitted(dives(20, 0)).awards(dives(1, 1) + dives(1, 1, scene=1.0))
    assert here.calibrated
    assert not elsewhere.calibrated


def test_a_venue_knows_its_own_standard_only_on_the_boards_that_it_has_seen(dives, assessed):
    known = dives(21, 0)
    venue, from_3_m = fitted(known), assessed(height_m=3)
    assert venue.with_usual(assessed()).usual.low == np.median([d.deductions.low for d in known])
    assert venue.with_usual(from_3_m).usual == from_3_m.usual


def test_what_was_fitted_can_be_stored(dives):
    venue, others = fitted(dives(10, 0)), dives(3, 1)
    assert unflatten(VenueAward, flatten(venue)).awards(others) == venue.awards(others)


def test_suggestions_go_to_the_kind_of_dive_that_has_no_marks(dives):
    candidates = dives(20, 1, ["103B"]) + dives(6, 2, ["303C"])
    chosen = most_telling(dives(40, 0, ["103B"]), candidates, 3)
    assert len(set(chosen)) == 3
    assert chosen[0] >= 20
