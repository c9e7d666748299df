import numpy as np

from divescore.network.verifier import dive_chance
from divescore.train.verifier import fit_verifier


def test_the_verifier_weighs_the_signs_that_tell_and_lets_none_count_against_a_dive():
    rng = np.random.default_rng(0)
    dives = np.arange(400) >= 40  # far more dives than others, as in training
    signs = rng.normal(0, 0.3, (400, 3)) + np.outer(dives, (1.5, 0, -1))
    weights = fit_verifier(zip([""] * 400, signs, dives, strict=True))
    assert weights[0] > 5 * weights[1]
    assert weights[2] == 0
    assert dive_chance(weights, np.zeros(3)) < 0.2 < 0.8 < dive_chance(weights, np.r_[1.5, 0, 0])
