"""The shipped model's opinion of one dive, before any venue's coach has had a say."""

from dataclasses import dataclass

import numpy as np

from divescore.award.appearance import AwardHead, cues
from divescore.award.geometry import Deductions, deduct, filled, geometric_award
from divescore.measure import Measurements
from divescore.rules import Dive
from divescore.study import Evidence

# Geometry alone misses a panel by up to about this, four times in five; more for each unseen fault.
GEOMETRY_HALF_RANGE, PER_UNSEEN_FAULT = 1.1, 0.08


@dataclass(frozen=True)
class Award:
    score: float
    half_range: float
    calibrated: bool

    def printed(self) -> tuple[float, float, float]:
        """The score and its range, on the scale and to one decimal."""
        score = np.clip(self.score, 0, 10)
        values = np.clip(score + self.half_range * np.array([0, -1, 1]), 0, 10)
        middle, low, high = (round(float(value), 1) for value in values)
        return middle, low, high


@dataclass(frozen=True)
class Assessment:
    award: Award
    dive: Dive
    measurements: Measurements
    deductions: Deductions
    by_geometry: float
    by_appearance: float
    appearance: np.ndarray  # (2240,) standardised
    scene: np.ndarray  # (448,) likewise


def assess(evidence: Evidence, dive: Dive, height_m: float, head: AwardHead) -> Assessment:
    # The head knows nothing of a dive whose splash was not filmed.
    measured = evidence.measurements
    trust = head.familiarity(evidence.scene, height_m) * bool(np.isfinite(measured.splash_m2))
    measured = measured.with_vertical(trust * float(head.vertical_deg))
    deductions = deduct(measured, dive, height_m)
    by_geometry = geometric_award(deductions)
    by_appearance = head.award(
        evidence.appearance, filled(deductions), cues(measured, dive, height_m)
    )
    doubt = GEOMETRY_HALF_RANGE + PER_UNSEEN_FAULT * np.isnan(deductions).sum()
    score = trust * by_appearance + (1 - trust) * by_geometry
    half_range = trust * head.half_range(by_appearance) + (1 - trust) * doubt
    return Assessment(
        Award(score, half_range, trust > 0.5),
        dive,
        measured,
        deductions,
        by_geometry,
        by_appearance,
        head.standardise(evidence.appearance[None])[0],
        (evidence.scene - head.scene_centre) * head.scene_scale,
    )
