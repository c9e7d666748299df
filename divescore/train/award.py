"""Fits the model's home venue to marked dives, and to augmented copies of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from divescore.analyse.analysis import Evidence
from divescore.rules import Dive
from divescore.scoring.award.appearance import Standardiser
from divescore.scoring.award.assess import Heads, Prior
from divescore.scoring.award.learned import VenueAward
from divescore.sheet import Mark
from divescore.train.augment import COPIES


@dataclass(frozen=True)
class Graded:
    """A marked dive."""

    copies: tuple[Evidence, ...]  # as it was filmed, and then for each of `COPIES`
    mark: Mark
    dive: Dive  # as marked, or else the likeliest
    height_m: float

    @property
    def award(self) -> float:
        """Every judge's award counts, since the mean of seven is steadier than the middle three."""
        return float(np.mean(self.mark.awards or self.mark.score or 0))

    @property
    def diver(self) -> str:
        return self.mark.diver or self.mark.file


def fit_heads(dives: Sequence[Graded]) -> Heads:
    plain = [*dive.copies[:2] for dive in dives]
    prior = Prior(
        Standardiser.fit(np.array([seen.appearance for seen in plain])),
        Standardiser.fit(np.array([seen.scene for seen in plain])),
    )
    rows = [(dive, seen) for dive in dives for seen in dive.copies]
    home = VenueAward.fit(
        [prior.assess(seen, dive.dive, dive.height_m) for dive, seen in rows],
        [dive.award for dive, _ in rows],
        [dive.diver for dive, _ in rows],
        np.tile([1, *(count for _, count in COPIES)], len(dives)),
    )
    return Heads(prior, home, np.unique([dive.height_m for dive in dives]))
