"""Whether a coach's marks help, judged on dives that are left out of the fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from divescore.names import name_key
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.learned import VenueAward

MOST_FOLDS, FEWEST_GROUPS = 10, 3


@dataclass(frozen=True)
class Marked:
    """A coach's award for one dive."""

    file: str
    video_id: str
    entry_s: float
    score: float
    diver: str = ""
    day: str = ""
    fitted: bool = False  # it already moves awards


@dataclass(frozen=True)
class Check:
    """Each scored dive's award from models that had not seen its mark."""

    marks: tuple[Marked, ...]
    dives: tuple[str, ...]  # their numbers, as announced or else as seen
    left_out_by: str  # diver, day or dive
    before: np.ndarray  # (N, 3) score, low and high, from the venue as it was or the shipped model
    after: np.ndarray  # (N, 3)
    median: np.ndarray  # (N, 3) the other marks' median, and their 10th and 90th percentiles
    shipped: np.ndarray  # (N, 3) with no marks at all

    @property
    def given(self) -> np.ndarray:
        return np.array([mark.score for mark in self.marks])

    def error(self, awards: np.ndarray) -> float:
        return float(np.abs(awards[:, 0] - self.given).mean())

    @property
    def helps(self) -> bool:
        """Whether the error fell by more than half of its standard error, and so not by luck."""
        gains = np.abs(self.before[:, 0] - self.given) - np.abs(self.after[:, 0] - self.given)
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)) / 2)


def _folds(marks: Sequence[Marked]) -> tuple[str, np.ndarray]:
    for kind in ("diver", "day"):
        names = [name_key(getattr(mark, kind)) for mark in marks]
        if all(names) and len(set(names)) >= FEWEST_GROUPS:
            return kind, np.unique(names, return_inverse=True)[1] % MOST_FOLDS
    return "dive", np.arange(len(marks)) % MOST_FOLDS


def cross_validate(marks: Sequence[Marked], dives: Sequence[Assessment]) -> Check:
    """`before` comes from the marks that are already `fitted`, less those left out. If all of
    them are, it is the shipped model's."""
    scores, fitted = np.array([m.score for m in marks]), np.array([m.fitted for m in marks])
    kind, folds = _folds(marks)
    shipped = np.array([each.award.printed() for each in dives])
    before, after, median = shipped.copy(), shipped.copy(), shipped.copy()
    for fold in set(folds):
        tested = folds == fold
        left_out = list(compress(dives, tested))
        for awards, known in ((before, ~tested & fitted & ~fitted.all()), (after, ~tested)):
            if known.any():
                coach = VenueAward.fit(list(compress(dives, known)), scores[known])
                awards[tested] = [award.printed() for award in coach.awards(left_out)]
        median[tested] = np.percentile(scores[~tested], (50, 10, 90))
    numbers = tuple(each.dive.number for each in dives)
    return Check(tuple(marks), numbers, kind, before, after, median, shipped)
