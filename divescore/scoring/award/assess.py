"""The shipped model's opinion of one dive, before any venue's coach has had a say."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from divescore.analyse.analysis import Evidence
from divescore.analyse.measurements import Measurements
from divescore.network.weights import Stored
from divescore.rules import Dive
from divescore.scoring.award.appearance import AwardHead, cues
from divescore.scoring.award.geometry import (
    Deductions,
    deduct,
    filled,
    geometric_award,
    splash_word,
)
from divescore.scoring.award.line import VERTICAL_WITHIN_DEG, LineHead, rotation_word
from divescore.scoring.recognise import Recognition

# Geometry alone misses a panel by up to about this, four times in five; more for each unseen fault.
GEOMETRY_HALF_RANGE, PER_UNSEEN_FAULT = 1.1, 0.08


@dataclass(frozen=True)
class Heads:
    """What was fitted to marked dives."""

    award: AwardHead
    line: LineHead

    @staticmethod
    def load(weights: Stored) -> "Heads":
        award, line = (
            {name: array.astype(float) for name, array in weights.under(part).items()}
            for part in ("award", "line")
        )
        return Heads(AwardHead(**award), LineHead(**line))

    def export(self) -> dict[str, dict[str, np.ndarray]]:
        return {
            part: {name: np.asarray(array, np.float32) for name, array in arrays.items()}
            for part, arrays in asdict(self).items()
        }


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
    height_m: float
    measurements: Measurements
    deductions: Deductions
    rotation: str
    splash: str
    familiarity: float
    by_appearance: float
    appearance: np.ndarray  # (5, 448) standardised
    scene: np.ndarray  # (448,) likewise


def corrected(measured: Measurements, angle_deg: float, familiarity: float = 1.0) -> Measurements:
    """With the entry angle moved towards the line head's. An unseen one stays unseen."""
    raw_deg = measured.entry_angle_deg
    return replace(measured, entry_angle_deg=raw_deg + familiarity * (angle_deg - raw_deg))


def assess(evidence: Evidence, seen: Recognition, heads: Heads) -> Assessment:
    dive, height_m = seen.likeliest_dive, seen.likeliest_height_m
    head, line_head, measured = heads.award, heads.line, evidence.measurements
    # The head knows nothing of a dive whose splash was not filmed.
    familiarity = head.familiarity(evidence.scene, height_m) * bool(np.isfinite(measured.splash_m2))
    line = line_head.deviations(measured.entry_angle_deg, evidence.line_deg, dive)
    measured = corrected(measured, line_head.angle_deg(line), familiarity)
    # What a good shape or rise is depends on the position and the board.
    shape_confidence = measured.shape_confidence * seen.dive_lead
    measured = replace(
        measured, shape_confidence=shape_confidence, rise_confidence=seen.height_lead
    )
    deductions = deduct(measured, dive, height_m)
    inputs = head.inputs(
        evidence.appearance, evidence.scene, filled(deductions), cues(measured, dive, height_m)
    )
    by_appearance = head.award(inputs, line)
    doubt = GEOMETRY_HALF_RANGE + PER_UNSEEN_FAULT * np.isnan(deductions).sum()
    score, half_range, within_deg = np.array([familiarity, 1 - familiarity]) @ [
        (by_appearance, head.half_range(by_appearance), line_head.allowed_deg(by_appearance)),
        (geometric_award(deductions), doubt, VERTICAL_WITHIN_DEG),
    ]
    return Assessment(
        Award(score, half_range, familiarity > 0.5),
        dive,
        height_m,
        measured,
        deductions,
        rotation_word(measured.entry_angle_deg, within_deg, measured.angle_confidence),
        splash_word(measured, height_m),
        familiarity,
        by_appearance,
        head.standard_entry(evidence.appearance),
        head.standard_scene(evidence.scene) / head.scene_reach,
    )
