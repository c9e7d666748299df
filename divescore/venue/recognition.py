"""Which dives are which at one venue, learned from the numbers and heights that its coach gave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from divescore.analyse.analysis import Evidence
from divescore.rules import Dive
from divescore.scoring.recognise import table_odds


@dataclass(frozen=True)
class Label:
    evidence: Evidence | None
    dive: Dive | None
    height_m: float | None
    weight: float = 1.0


@dataclass(frozen=True)
class VenueRecognition:
    odds: np.ndarray  # a factor for the chance of each entry of `TABLE`

    @classmethod
    def fit(cls, labels: Sequence[Label]) -> "VenueRecognition":
        heights_m = frozenset(label.height_m for label in labels)
        return cls(table_odds(heights_m, frozenset(label.dive for label in labels)))

    def chances(self, evidence: Evidence) -> np.ndarray:
        return evidence.table * self.odds
