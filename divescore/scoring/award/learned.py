"""A venue's award: Bayesian regression of its marks on top of the award that it was given.

The model's own venue is learned this way on top of the deductions, and a coach's on top of that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from divescore.rules import HEIGHTS_M
from divescore.scoring.award.appearance import Scenes
from divescore.scoring.award.assessment import Assessment, Award
from divescore.scoring.award.deductions import FOUR_IN_FIVE, Deductions
from divescore.scoring.award.features import feature_groups, from_root, to_root

LEVEL_SD = 1.2  # marks: how far a coach may differ before any mark is seen
MOST_SEARCHED = 400  # marks are enough to choose the hyperparameters
PRIOR_MARKS = 10  # how many marks the prior's opinion of the range is worth
FEWEST_ON_A_BOARD = 5  # dives, before theirs is taken as the usual standard there
LEAST_SCENE_REACH = 0.8  # a fixed camera's scenes are all alike, until the light changes


class Hyperparameters(NamedTuple):
    """Standard deviations, in marks, that the marks themselves choose among."""

    noise: float  # what no model could foresee in a mark
    home: float  # how far the model's own venue may be followed at this one
    kind: float
    looks: float  # how much the look of this pool's entries says

    @property
    def variances(self) -> np.ndarray:
        """Of each of `feature_groups`."""
        return np.square([1, self.home, self.kind, self.looks])


USUAL = Hyperparameters(0.45, 0.4, 0.3, 0.4)
_CHOICES = list(
    map(
        Hyperparameters._make,
        product((0.25, 0.35, 0.5, 0.75), (0.15, 0.8), (0.1, 0.3, 0.6), (0.15, 0.4, 0.8, 1.4)),
    )
)


def _centred(dives: Sequence[Assessment]) -> tuple[list[np.ndarray], np.ndarray]:
    """The feature groups less their means, and those means. What is unseen counts as the mean."""
    groups = feature_groups(dives)
    means = [np.nansum(group, 0) / np.isfinite(group).sum(0).clip(1) for group in groups]
    centred = [np.nan_to_num(group - mean) for group, mean in zip(groups, means, strict=True)]
    return centred, np.concatenate(means)


def _covariance(kernels: np.ndarray, hyper: Hyperparameters) -> np.ndarray:
    return LEVEL_SD**2 + np.tensordot(hyper.variances, kernels, 1)


def _likeliest(kernels: np.ndarray, gaps: np.ndarray) -> Hyperparameters:
    """The posterior mean of their logarithms."""
    surprises = []
    for hyper in _CHOICES:
        factor = cho_factor(_covariance(kernels, hyper) + hyper.noise**2 * np.eye(len(gaps)))
        misfit = gaps @ cho_solve(factor, gaps) / 2 + np.log(factor[0].diagonal()).sum()
        surprises.append(misfit + 2 * np.log(hyper.noise / USUAL.noise) ** 2)
    weights = np.exp(min(surprises) - np.array(surprises))
    return Hyperparameters(*np.exp(np.average(np.log(_CHOICES), 0, weights)))


def _half_ranges(awards: np.ndarray, misses: np.ndarray, expected_sd: float) -> np.ndarray:
    """(2,) half the range for a 10, and what each mark less adds to it: poor dives are harder."""
    design = np.c_[np.ones(len(awards)), np.maximum(10 - awards, 0)]
    shape = np.maximum(np.linalg.lstsq(design, misses)[0], (0.1, 0))
    shown = shape * np.quantile(misses / (design @ shape), 0.8)
    return np.average([shown, (FOUR_IN_FIVE * expected_sd, 0)], 0, (len(awards), PRIOR_MARKS))


def _usual(dives: Sequence[Assessment]) -> np.ndarray:
    boards = ([each.deductions for each in dives if each.height_m == h] for h in HEIGHTS_M)
    unknown = np.full(len(Deductions._fields), np.nan)
    return np.array([np.median(b, 0) if len(b) >= FEWEST_ON_A_BOARD else unknown for b in boards])


@dataclass(frozen=True)
class VenueAward:
    centre: np.ndarray  # (F,) of the features
    slopes: np.ndarray  # (F,)
    level: float
    half_ranges: np.ndarray  # (2,)
    scenes: Scenes
    usual: np.ndarray  # (heights, faults) the median deductions; NaN for a board with few dives

    @staticmethod
    def fit(
        dives: Sequence[Assessment],
        marks: Sequence[float] | np.ndarray,
        divers: Sequence[str] | None = None,
        counts: np.ndarray | None = None,
    ) -> VenueAward:
        """The range is set on each of the `divers` left out, or else on each dive. An augmented
        copy of a dive `counts` for less than 1."""
        counts = np.ones(len(dives)) if counts is None else counts
        folds = np.unique(divers or range(len(dives)), return_inverse=True)[1]
        real = np.flatnonzero(counts == 1)
        groups, centre = _centred(dives)
        kernels = np.array([group @ group.T for group in groups])
        roots = to_root(np.array(marks))
        gaps = roots - to_root(np.array([each.award.score for each in dives]))
        some = real[:: -(-len(real) // MOST_SEARCHED)]
        hyper = _likeliest(kernels[:, some][:, :, some], gaps[some])
        noise = np.diag(hyper.noise**2 / counts * counts.sum() / len(real))
        inverse = cho_solve(cho_factor(_covariance(kernels, hyper) + noise), np.eye(len(dives)))
        duals, misses = inverse @ gaps, np.zeros(len(dives))
        for fold in set(folds):  # what each would have got if left out, in closed form
            own = np.flatnonzero(folds == fold)
            misses[own] = np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
        said = from_root(roots - misses)[real]
        expected_sd = float(np.sqrt(np.mean(1 / inverse.diagonal()[real])))
        scenes = np.array([each.scene for each in dives])
        return VenueAward(
            centre,
            np.concatenate([v * duals @ g for v, g in zip(hyper.variances, groups, strict=True)]),
            LEVEL_SD**2 * duals.sum(),
            _half_ranges(said, np.abs(said - np.array(marks)[real]), expected_sd),
            Scenes.fit(scenes, folds, LEAST_SCENE_REACH),
            _usual([dives[at] for at in real.tolist()]),
        )

    def awards(self, dives: Sequence[Assessment]) -> list[Award]:
        shifts = np.nan_to_num(np.hstack(feature_groups(dives)) - self.centre) @ self.slopes
        awards = []
        for each, shift in zip(dives, shifts + self.level, strict=True):
            score = float(from_root(to_root(each.award.score) + shift))
            half_range = float(self.half_ranges @ (1, max(10 - score, 0)))
            here = self.scenes.familiarity(each.scene) > 0.5
            awards.append(Award(score, max(half_range, each.award.half_range * (not here)), here))
        return awards

    def with_usual(self, dive: Assessment) -> Assessment:
        """The dive, to be compared with this venue's own where it has enough on that board."""
        usual = self.usual[HEIGHTS_M.index(dive.height_m)]
        return dive if np.isnan(usual[0]) else replace(dive, usual=Deductions(*usual))


def most_telling(
    marked: Sequence[Assessment], dives: Sequence[Assessment], count: int
) -> list[int]:
    """Which of `dives` to mark: each in turn is the one that most cuts the doubt about them all."""
    kernels = np.array([group @ group.T for group in _centred([*marked, *dives])[0]])
    prior, known, noise = _covariance(kernels, USUAL), len(marked), USUAL.noise**2
    doubt, shared = prior[known:, known:], prior[:known, known:]
    if known:
        doubt = doubt - shared.T @ np.linalg.solve(
            prior[:known, :known] + noise * np.eye(known), shared
        )
    chosen: list[int] = []
    for _ in range(min(count, len(dives))):
        gains = np.square(doubt).sum(0) / (doubt.diagonal() + noise)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        column = doubt[:, chosen[-1]]
        doubt = doubt - np.outer(column, column) / (column[chosen[-1]] + noise)
    return chosen
