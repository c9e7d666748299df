"""The model's own opinion of one dive, before any coach has had a say."""

from dataclasses import dataclass, replace

import numpy as np

from divescore.analyse.analysis import Evidence
from divescore.analyse.codec import unflatten
from divescore.network.weights import Stored
from divescore.rules import Dive
from divescore.scoring.award.appearance import Standardiser
from divescore.scoring.award.assessment import (
    CLUB_DEDUCTIONS,
    CLUB_PIKE_DEDUCTIONS,
    Assessment,
    Award,
)
from divescore.scoring.award.deductions import deduct, margins
from divescore.scoring.award.learned import VenueAward


@dataclass(frozen=True)
class Prior:
    """What can be said of a dive at any pool."""

    appearance: Standardiser
    scene: Standardiser

    def assess(self, evidence: Evidence, dive: Dive, height_m: float) -> Assessment:
        deductions, score, half_range = deduct(evidence.measurements, dive, height_m)
        return Assessment(
            Award(score, half_range, False),
            dive,
            height_m,
            evidence.measurements,
            deductions,
            evidence.line_deg,
            self.appearance(evidence.appearance),
            self.scene(evidence.scene),
            usual=CLUB_PIKE_DEDUCTIONS if dive.position == "B" else CLUB_DEDUCTIONS,
        )


@dataclass(frozen=True)
class Heads:
    """What was fitted to marked dives."""

    prior: Prior
    home: VenueAward  # the venue of the training footage
    heights_m: np.ndarray  # its boards

    @staticmethod
    def load(weights: Stored) -> Heads:
        return unflatten(Heads, weights.under("award"))

    def familiarity(self, evidence: Evidence) -> float:
        return self.home.scenes.familiarity(self.prior.scene(evidence.scene))

    def assess(self, evidence: Evidence, dive: Dive, height_m: float) -> Assessment:
        """The home venue has a say as far as the footage is like its own, splash and all."""
        prior = self.prior.assess(evidence, dive, height_m)
        comparable = height_m in self.heights_m and np.isfinite(evidence.measurements.splash_m2)
        share, (home,) = self.familiarity(evidence) * bool(comparable), self.home.awards([prior])
        score, half_range = np.array([share, 1 - share]) @ [
            (each.score, each.half_range) for each in (home, prior.award)
        ]
        return replace(
            self.home.with_usual(prior) if share > 0.5 else prior,
            award=Award(score, half_range, share > 0.5),
            familiarity=share,
            home_shift=home.score - score,
            margins=margins(evidence.measurements, dive, height_m),
        )
