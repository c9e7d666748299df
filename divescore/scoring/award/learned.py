"""One coach's marks, as a Gaussian process whose prior is the shipped award."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from divescore.scoring.award.assess import Assessment, Award
from divescore.scoring.award.geometry import filled

# Prior standard deviations, in marks: how far a coach may differ before any mark is seen.
LEVEL_SD = 1.2
SPREAD_SD = 0.25  # for each mark that a dive lies from the venue's mean
FAULT_SD = 0.35  # for each mark deducted for one fault
KIND_SD = 0.3  # for a group or a position
FOUR_IN_FIVE = 1.2816  # standard deviations
SAME_VENUE = 1.6  # multiples of the widest gap between neighbouring scenes that were marked


class Hyperparameters(NamedTuple):
    """What the marks themselves choose among."""

    noise_sd: float  # what no model could foresee in a mark
    looks_sd: float  # how much the look of this pool's entries says
    head_sd: float  # how far the shipped appearance head may be followed at this pool
    kind_sd: float


HYPERPARAMETERS = [
    Hyperparameters(*values)
    for values in product(
        (0.25, 0.35, 0.5, 0.75), (0.15, 0.4, 0.8), (0.15, 0.8), (0.1, KIND_SD, 0.6)
    )
]
USUAL = Hyperparameters(0.45, 0.4, 0.4, KIND_SD)


def _kinds(dives: Sequence[Assessment]) -> np.ndarray:
    """(N, 10): the six groups of dive, then the four positions."""
    groups = [
        6 if a.dive.armstand else 5 if a.dive.half_twists else a.dive.direction for a in dives
    ]
    positions = ["ABCD".index(each.dive.position) for each in dives]
    return np.c_[np.eye(6)[np.array(groups) - 1], 0.5 * np.eye(4)[positions]]


class _Covariance:
    """The prior covariance of (coach - shipped) among dives, of which the first `known` set the
    centre and the scale."""

    def __init__(self, dives: Sequence[Assessment], known: int) -> None:
        def centred(values: object) -> np.ndarray:
            array = np.array(values).reshape(len(dives), -1)
            return array - array[:known].mean(0)

        self._fixed = np.c_[
            np.full(len(dives), LEVEL_SD),
            SPREAD_SD * centred([each.award.score for each in dives]),
            FAULT_SD * centred([filled(each.deductions) for each in dives]),
        ]
        self._head = centred([each.by_appearance - each.award.score for each in dives])
        self._kinds = _kinds(dives)
        self._looks = centred([each.appearance for each in dives])
        self._width = 4 * np.square(self._looks[:known]).sum(1).mean() + 0.5

    def parts(self, rows: slice, columns: slice) -> np.ndarray:
        """(4, rows, columns), to be weighed by `weigh`."""
        looks = 2 * np.exp(
            -cdist(self._looks[rows], self._looks[columns], "sqeuclidean") / self._width
        )
        linear = (part[rows] @ part[columns].T for part in (self._fixed, self._head, self._kinds))
        return np.stack([*linear, looks])


def _weigh(parts: np.ndarray, hyper: Hyperparameters) -> np.ndarray:
    return np.tensordot(np.square([1, hyper.head_sd, hyper.kind_sd, hyper.looks_sd]), parts, 1)


class VenueAward:
    """Fitted to marked dives. It averages over `HYPERPARAMETERS` by their likelihood."""

    def __init__(self, dives: Sequence[Assessment], marks: Sequence[float]) -> None:
        self._dives = list(dives)
        gaps = np.array(marks) - [each.award.score for each in dives]
        parts = _Covariance(dives, len(dives)).parts(slice(None), slice(None))
        fits, evidence = [], []
        for hyper in HYPERPARAMETERS:
            covariance = _weigh(parts, hyper) + hyper.noise_sd**2 * np.eye(len(dives))
            factor = cho_factor(covariance)
            fits.append((hyper, factor))
            misfit = gaps @ cho_solve(factor, gaps) + 2 * np.log(factor[0].diagonal()).sum()
            evidence.append(-misfit / 2 - np.square(np.log(hyper.noise_sd / USUAL.noise_sd)) * 2)
        weights = np.exp(np.array(evidence) - max(evidence))
        kept = np.flatnonzero(weights > 0.05)
        self._weights = weights[kept] / weights[kept].sum()
        self._fits = [
            (fits[index][0], cho_solve(fits[index][1], np.eye(len(gaps)))) for index in kept
        ]
        self._gaps = gaps
        self._scenes = np.array([each.scene for each in dives])
        apart = cdist(self._scenes, self._scenes, "sqeuclidean") + np.diag(
            np.full(len(dives), np.inf)
        )
        self._scene_reach = SAME_VENUE**2 * max(np.percentile(apart.min(1), 80, method="lower"), 1)

    @classmethod
    def fit(cls, dives: Sequence[Assessment], marks: Sequence[float]) -> "VenueAward":
        return cls(dives, marks)

    def awards(self, dives: Sequence[Assessment]) -> list[Award]:
        count = len(self._dives)
        covariance = _Covariance([*self._dives, *dives], count)
        across = covariance.parts(slice(count, None), slice(count))
        own = covariance.parts(slice(count, None), slice(count, None)).diagonal(0, 1, 2)
        means, variances = [], []
        for hyper, inverse in self._fits:
            shared = _weigh(across, hyper)
            means.append(shared @ inverse @ self._gaps)
            explained = (shared @ inverse * shared).sum(1)
            variances.append(_weigh(own, hyper) - explained + hyper.noise_sd**2)
        mean = self._weights @ means
        spreads = FOUR_IN_FIVE * np.sqrt(self._weights @ (variances + np.square(means - mean)))
        gaps = cdist([each.scene for each in dives], self._scenes, "sqeuclidean").min(1)
        return [
            Award(each.award.score + shift, spread, True)
            if gap <= self._scene_reach
            else Award(each.award.score + shift, max(spread, each.award.half_range), False)
            for each, shift, spread, gap in zip(dives, mean, spreads, gaps, strict=True)
        ]


def most_telling(
    marked: Sequence[Assessment], dives: Sequence[Assessment], count: int
) -> list[int]:
    """Which of `dives` to mark: each in turn is the one that most cuts the doubt about them all."""
    everything = [*marked, *dives]
    parts = _Covariance(everything, len(everything)).parts(slice(None), slice(None))
    doubt, noise = _weigh(parts, USUAL), USUAL.noise_sd**2
    chosen: list[int] = []
    for turn in range(len(marked) + min(count, len(dives))):
        gains = np.square(doubt[len(marked) :]).sum(0) / (doubt.diagonal() + noise)
        gains[chosen] = -1
        chosen.append(turn if turn < len(marked) else int(gains.argmax()))
        column = doubt[:, chosen[-1]]
        doubt = doubt - np.outer(column, column) / (column[chosen[-1]] + noise)
    return [index - len(marked) for index in chosen[len(marked) :]]
