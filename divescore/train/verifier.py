"""Fits the verifier to the signs of real and simulated dives, and of real things that are none."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from divescore.analyse.analyser import Analyser

UNTRAINED = np.full(11, 0.1)  # enough to rank the arcs of a video in which a dive is known to be
SAME_ENTRY_S = 0.3  # of real time
# Other pools' dives are less clear than any in training, so every sign must keep its say.
PENALTY = 0.01

Signed = tuple[Path, np.ndarray, bool]
"""A video, the signs of an arc in it, and whether that was a dive."""


def signed(entries_s: dict[Path, float | None], analyser: Analyser) -> Iterator[Signed]:
    """Every finished arc in videos that hold one dive at a known time, or None."""
    with closing(analyser.analyse(entries_s, verified=True)) as videos:
        for video in videos:
            entry_s = entries_s[video.path]
            for arc in video:
                if arc.entry_s is not None and arc.signs is not None and arc.geometry:
                    off_s = np.inf if entry_s is None else abs(arc.entry_s - entry_s)
                    off_s /= arc.geometry.slowdown
                    if not SAME_ENTRY_S < off_s < 2 * SAME_ENTRY_S:
                        yield video.path, arc.signs, off_s <= SAME_ENTRY_S


def fit_verifier(arcs: Iterable[Signed]) -> np.ndarray:
    """The weights, with dives and the others counting alike. No sign may count against a dive."""
    _, signs, dives = map(np.array, zip(*arcs, strict=True))
    shares = 1 / np.where(dives, dives.sum(), (~dives).sum())

    def loss(weights: np.ndarray) -> float:
        margins = (signs @ weights[:-1] + weights[-1]) * (2 * dives - 1)
        return float(shares @ np.logaddexp(0, -margins) + PENALTY * weights[:-1] @ weights[:-1])

    bounds = [(0, None)] * signs.shape[1] + [(None, None)]
    return minimize(loss, np.zeros(len(bounds)), bounds=bounds).x
