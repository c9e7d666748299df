"""Which dives are which at one venue, learned from the numbers and heights that its coach gave.

The model's chances are corrected by kernel logistic regression on its embedding. What is learned
is shared between dives with a trait in common, so one pike that was taken for a tuck helps others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import logsumexp, softmax
lazy from scipy.optimize import minimize

from divescore.analyse.analysis import Evidence
from divescore.network.reading import TABLE
from divescore.rules import Dive
from divescore.scoring.recognise import table_odds

# Distances are squared, between embeddings of unit length. Repetitions of a dive lie about 0.1
# apart, and different dives about 0.8.
KERNEL_WIDTH, PRIOR_SD = 0.8, 4.0
REACH = 0.55  # further than this from every labelled dive, the model's own chances stand
TRUST = 0.5  # the power of the model's chances: where it is wrong, it is far too sure
LEAST_CHANCE = 1e-12
MOST_LABELS, STEPS = 400, 40


@dataclass(frozen=True)
class Label:
    evidence: Evidence | None
    dive: Dive | None
    height_m: float | None
    weight: float = 1.0

    def entries(self) -> np.ndarray:
        """Which entries of `TABLE` it allows."""
        return _allowed(self.dive, self.height_m)


@cache
def _allowed(dive: Dive | None, height_m: float | None) -> np.ndarray:
    return np.array([dive in (None, d) and height_m in (None, h) for d, h in TABLE])


@cache
def _traits() -> np.ndarray:
    """(len(TABLE), traits): 1 for each entry's position, direction, somersaults and so on."""
    values = np.array([[*map(str, vars(dive).values()), str(height_m)] for dive, height_m in TABLE])
    return np.hstack([column[:, None] == np.unique(column) for column in values.T]).astype(float)


def _unit(embeddings: np.ndarray) -> np.ndarray:
    return embeddings / np.linalg.norm(embeddings, axis=-1, keepdims=True).clip(1e-9)


@dataclass(frozen=True)
class VenueRecognition:
    odds: np.ndarray  # (len(TABLE),) a factor for the team's dives and boards
    embeddings: np.ndarray | None = None  # (N, E) of the labelled dives
    duals: np.ndarray | None = None  # (N, traits)

    @staticmethod
    def fit(labels: Sequence[Label]) -> VenueRecognition:
        """`labels` are oldest first. One without an embedding only makes its dive likelier."""
        heights_m = frozenset(label.height_m for label in labels)
        odds = table_odds(heights_m, frozenset(label.dive for label in labels))
        seen = [
            (label, label.evidence)
            for label in sorted(labels, key=lambda label: label.weight)
            if label.evidence and label.evidence.embedding is not None and label.entries().any()
        ][-MOST_LABELS:]
        if not seen:
            return VenueRecognition(odds)
        embeddings = _unit(np.array([evidence.embedding for _, evidence in seen], float))
        duals = _regress(
            np.exp((2 * embeddings @ embeddings.T - 2) / KERNEL_WIDTH),
            TRUST * np.log([evidence.table + LEAST_CHANCE for _, evidence in seen]) + np.log(odds),
            np.array([label.entries() for label, _ in seen]),
            np.array([label.weight for label, _ in seen]),
        )
        return VenueRecognition(odds, embeddings, duals)

    def chances(self, evidence: Evidence) -> np.ndarray:
        """(len(TABLE),) in proportion to the chance of each entry here."""
        if self.embeddings is None or evidence.embedding is None:
            return evidence.table * self.odds
        apart = 2 - 2 * self.embeddings @ _unit(evidence.embedding)
        own = np.log(evidence.table + LEAST_CHANCE)
        learned = TRUST * own + _traits() @ (np.exp(-apart / KERNEL_WIDTH) @ self.duals)
        near = np.exp(-((apart.min() / REACH) ** 4))
        return softmax(near * learned + (1 - near) * own) * self.odds


def _regress(
    kernel: np.ndarray, prior: np.ndarray, allowed: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The likeliest dual coefficients, from (N, len(TABLE)) log odds and labels."""
    root, traits = PRIOR_SD * np.linalg.cholesky(kernel + 1e-4 * np.eye(len(kernel))), _traits()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = prior + root @ flat.reshape(len(root), -1) @ traits.T
        labelled = np.where(allowed, logits, -np.inf)
        surprise = weights @ (logsumexp(logits, 1) - logsumexp(labelled, 1))
        slopes = weights[:, None] * (softmax(logits, 1) - softmax(labelled, 1))
        return surprise + flat @ flat / 2, (root.T @ (slopes @ traits)).ravel() + flat

    start = np.zeros(len(root) * traits.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    return PRIOR_SD**2 * np.linalg.solve(root.T, best.reshape(len(root), -1))
