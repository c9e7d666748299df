"""The award head: regression on the backbone's view of the dive, and on the body's line."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from divescore.analyse.measurements import Measurements
from divescore.rules import Dive, dd

LAYER_WIDTHS = (64, 128, 256)
# What the flight's look, a mark deducted and a cue's deviation weigh, against the entry's look.
FLIGHT_WEIGHT, DEDUCTION_WEIGHT, CUE_WEIGHT = 0.3, 0.15, 0.11
CUE_LIMIT = 3.0  # cues act in a straight line, up to this many deviations
LINE_VARIANCE, LINE_WIDTH = 0.3, 27.0  # of the kernel on the leans' deviations
CEILING = 10.5  # the head learns the root of the marks lost from here, so smacks do not swamp it
# Multiples of the furthest that held-out training footage lay: familiar, and wholly strange.
FAMILIAR, NOVEL = 1.25, 1.55


def cues(measured: Measurements, dive: Dive, height_m: float) -> np.ndarray:
    """(6,) facts that bear on an award and that no picture of the entry shows. NaN if unknown."""
    entry = (measured.entry_angle_deg, measured.entry_bend_deg, measured.distance_m)
    return np.array([*entry, measured.up_s, measured.down_s, dd(dive, height_m)], float)


def balance(spread: np.ndarray) -> np.ndarray:
    """Scales for (..., 448) features, so that the layers count alike and the squares sum to 1."""
    shares = np.repeat([1 / (width * len(LAYER_WIDTHS)) for width in LAYER_WIDTHS], LAYER_WIDTHS)
    shares = shares * len(shares) / spread.size
    return np.sqrt(shares) / (spread + 0.05 * spread.mean() + 1e-9)


def line_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between (N, 11) and (M, 11) deviations. A lean costs either way, so it is not linear."""
    return LINE_VARIANCE * np.exp(-cdist(first[:, 1:], second[:, 1:], "sqeuclidean") / LINE_WIDTH)


def novelty(scenes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The length of what (..., 448) standardised scenes have outside the span of `axes`."""
    return np.linalg.norm(scenes - scenes @ axes @ axes.T, axis=-1)


@dataclass(frozen=True)
class AwardHead:
    centre: np.ndarray  # (5, 448) the mean appearance in training
    scale: np.ndarray  # (5, 448)
    scene_centre: np.ndarray  # (448,)
    scene_scale: np.ndarray  # (448,)
    cue_centre: np.ndarray  # (6,)
    cue_spread: np.ndarray  # (6,)
    level: np.ndarray  # () the mean root of the marks lost
    slopes: np.ndarray  # (2701,) of that root, on `inputs`
    lines: np.ndarray  # (N, 11) the training dives' deviations from a good line
    pulls: np.ndarray  # (N,) each one's share in the root
    reach: np.ndarray  # (2,) half the range for a 10, and what each mark less adds to it
    scene_axes: np.ndarray  # (448, K) the ways in which the training venue's own scenes vary
    scene_reach: np.ndarray  # () the novelty of its held-out footage
    heights_m: np.ndarray  # the boards of the training dives

    def standard_entry(self, appearance: np.ndarray) -> np.ndarray:
        return (appearance - self.centre) * self.scale

    def standard_scene(self, scene: np.ndarray) -> np.ndarray:
        return (scene - self.scene_centre) * self.scene_scale

    def inputs(
        self, appearance: np.ndarray, scene: np.ndarray, deductions: np.ndarray, cues: np.ndarray
    ) -> np.ndarray:
        deviations = np.nan_to_num((cues - self.cue_centre) / self.cue_spread)
        return np.r_[
            self.standard_entry(appearance).ravel(),
            FLIGHT_WEIGHT * self.standard_scene(scene),
            DEDUCTION_WEIGHT * deductions,
            CUE_WEIGHT * deviations.clip(-CUE_LIMIT, CUE_LIMIT),
        ]

    def award(self, inputs: np.ndarray, line: np.ndarray) -> float:
        root = (
            self.level + inputs @ self.slopes + line_kernel(line[None], self.lines)[0] @ self.pulls
        )
        return float(CEILING - max(root, 0) ** 2)

    def half_range(self, award: float) -> float:
        return float(self.reach @ (1, max(10 - award, 0)))

    def familiarity(self, scene: np.ndarray, height_m: float) -> float:
        """1 for footage like that which the head was fitted to, falling to 0."""
        distance = novelty(self.standard_scene(scene), self.scene_axes) / self.scene_reach
        share = np.clip((NOVEL - distance) / (NOVEL - FAMILIAR), 0, 1)
        return float(share) * (height_m in self.heights_m)
