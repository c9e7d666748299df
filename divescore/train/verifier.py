"""Fits the verifier to the signs of real and simulated dives, and of real things that are none."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from divescore.analyse.analyser import Analyser
from divescore.files import replacing
from divescore.train.filmed import rough_shoot
from divescore.train.loop import Report
from divescore.train.simulate.video import film_dive

UNTRAINED = np.full(11, 0.1)  # enough to rank the arcs of a video in which a dive is known to be
SAME_ENTRY_S = 0.3
# Other pools' dives are less clear than any in training, so every sign must keep its say.
PENALTY = 0.01

Signed = tuple[Path, np.ndarray, bool]
"""A video, the signs of an arc in it, and whether that was a dive."""


def simulated_clips(
    scenes: Sequence[np.ndarray], count: int, seed: int, folder: Path, report: Report
) -> dict[Path, float | None]:
    """Rough clips, filmed unless an earlier run has, each with the time of its entry."""
    clips: dict[Path, float | None] = {}
    folder.mkdir(exist_ok=True)
    for index in range(count):
        rng, path = np.random.default_rng([seed, index, 0, 2]), folder / f"{index}.mp4"
        shoot, turn = rough_shoot(scenes, rng)
        if not path.exists():
            with replacing(path) as draft, draft.open("wb") as stream:
                film_dive(stream, shoot, turn, crf=int(rng.integers(22, 36)))
        clips[path] = turn.entry_s
        report("clips", index + 1, count, {})
    return clips


def signed(entries_s: dict[Path, float | None], analyser: Analyser) -> Iterator[Signed]:
    """Every finished arc in videos that hold one dive at a known time, or None."""
    with closing(analyser.analyse(entries_s, verified=True)) as videos:
        for video in videos:
            entry_s = entries_s[video.path]
            for arc in video:
                if arc.entry_s is not None and arc.signs is not None:
                    off_s = np.inf if entry_s is None else abs(arc.entry_s - entry_s)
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
