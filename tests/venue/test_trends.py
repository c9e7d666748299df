from operator import attrgetter

import numpy as np
import pytest

from divescore.venue.season import Attempt, History
from divescore.venue.trends import trend


def award_trend(awards, marked=()):
    """`awards` is (days, repetitions), and `marked` holds the days that the coach marked."""
    attempts = [
        Attempt(f"2027-01-{day + 1:02}", "", "", 1, 2, award, day in marked, None, None, "", None)
        for day, reps in enumerate(awards)
        for award in reps
    ]
    return trend(History("", "", 1, attempts), attrgetter("award"), 0.25, by_marker=True)


def seasons(days, gain, count=300):
    """Each day has its own offset, as a camera's place gives, beside each dive's noise."""
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.5, (count, days, 1)) + rng.normal(0, 0.6, (count, days, 6))
    return 5 + np.linspace(0, gain, days)[:, None] + noise


@pytest.mark.parametrize("days", [4, 20])
def test_noise_is_seldom_called_a_trend(days):
    assert np.mean([award_trend(each).clear for each in seasons(days, 0)]) < 0.025


def test_a_real_gain_is_usually_found_at_its_size():
    found = [award_trend(each) for each in seasons(20, 2)]
    assert np.mean([each.clear for each in found]) > 0.9
    assert np.mean([each.change for each in found]) == pytest.approx(2, abs=0.1)


def test_a_strict_coach_who_starts_marking_is_not_a_decline():
    awards = [[7, 7.1]] * 8 + [[5, 5.1]] * 8
    assert award_trend(awards).clear
    assert not award_trend(awards, marked=range(8, 16)).clear


def test_days_that_line_up_by_luck_or_are_too_few_show_nothing():
    assert not award_trend([[3 + day / 5, 7 + day / 5] for day in range(4)]).clear
    assert award_trend([[3], [5], [7]]) is None
