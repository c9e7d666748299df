from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from divescore.rows import Row, Status
from divescore.rules import parse_dive
from divescore.scoring.evaluate import evaluate, pair_rows
from divescore.sheet import Mark


def mark(score, number, **more):
    return Mark(2, "a", dive=parse_dive(number), height_m=3, score=score, **more)


def row(score, dive, total, height_m):
    range_ = {"score_low": score - 0.5, "score_high": score + 0.5}
    return Row("a", 1, dive=dive, height_m=height_m, score=score, total=total, **range_)


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(
        [
            (mark(4, "103B", dd=2, total=24), row(5, "103B", 27, 3)),
            (mark(6, "103B"), row(6.5, "103C", 32.8, 1)),  # the table's 1.6 makes it 28.8
            (mark(8, "403C"), row(8, "", None, None)),
            (mark(7, "103B"), None),
        ]
    )


@pytest.mark.parametrize(
    ("name", "value", "guess", "dives"),
    [
        ("dives_not_found", 1, None, 4),
        ("award_blank", 1, None, 4),
        ("award_rank_correlation", 1, 0, 3),
        ("award_mean_error", 0.5, 1.5, 3),
        ("award_squared_error", 1.25 / 3, 8.75 / 3, 3),
        ("award_relative_l2_x100", 125 / 48, 875 / 48, 3),
        ("total_blank", 2, None, 4),
        ("total_mean_error", 3.5, 8.7, 2),
        ("range_coverage", 2 / 3, 1 / 3, 3),
        ("range_width", 1, 3.1, 3),
        ("dive_blank", 2, None, 4),
        ("dive_accuracy", 0.25, 0.75, 4),
        ("dive_accuracy_when_given", 0.5, 1, 2),
        ("direction_accuracy", 0.5, 0.75, 4),
        ("direction_macro_f1", 0.4, 3 / 7, 4),
        ("armstand_accuracy", 0.5, 1, 4),
        ("height_blank", 2, None, 4),
        ("height_accuracy_when_given", 0.5, 1, 2),
    ],
)
def test_each_figure_matches_a_sum_done_on_paper(evaluation, name, value, guess, dives):
    figure = evaluation[name]
    assert (figure.value, figure.guess, figure.dives) == pytest.approx((value, guess, dives))


def test_the_rank_correlation_has_a_repeatable_interval_around_it():
    rng = np.random.default_rng(0)
    true = rng.integers(6, 19, 100) / 2
    said = (true + rng.normal(0, 1, 100)).round(1)
    pairs = [(Mark(2, "a", score=a), Row("a", score=b)) for a, b in zip(true, said, strict=True)]
    figure = evaluate(pairs)["award_rank_correlation"]
    assert figure.value == pytest.approx(spearmanr(true, said).statistic)
    assert figure.value - 0.1 < figure.low < figure.value < figure.high < figure.value + 0.1
    assert evaluate(pairs)["award_rank_correlation"] == figure


@pytest.mark.filterwarnings("error")
def test_a_figure_that_cannot_be_worked_out_is_blank():
    assert evaluate([]).figures == ()
    assert evaluate([(mark(6, "103B"), None)])["award_mean_error"].value is None
    alike = evaluate([(mark(6, "103B"), row(6, "103B", 28.8, 3))] * 6)
    assert alike["award_rank_correlation"].value is None


def test_marks_meet_their_rows_and_a_missed_dive_still_counts():
    found, missed, unsaid = Mark(2, "a", 3, score=6), Mark(3, "a", 50, score=7), Mark(4, "a", 20)
    which_one, no_dive = Mark(5, "b", score=5), Mark(6, "c", score=5)
    marks = {Path("a"): [found, missed, unsaid], Path("b"): [which_one], Path("c"): [no_dive]}
    rows = [Row("a", 4), Row("a", 20), Row("b", 1), Row("b", 9), Row("c", status=Status.NO_DIVE)]
    assert pair_rows(marks, rows) == [
        (found, rows[0]),
        (missed, None),
        (which_one, None),
        (no_dive, None),
    ]
