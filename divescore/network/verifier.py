"""The verifier: one logistic regression on all the signs that an arc is a dive."""

import numpy as np
from scipy.special import expit


def dive_chance(weights: np.ndarray, signs: np.ndarray) -> float:
    """`weights` has one for each sign, and then the intercept."""
    return float(expit(signs @ weights[:-1] + weights[-1]))
