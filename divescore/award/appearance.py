"""The award head: kernel regression on the backbone's view of the entry, with the deductions."""

from dataclasses import dataclass

import numpy as np

from divescore.measure import Measurements
from divescore.rules import Dive, dd

LAYER_WIDTHS = (64, 128, 256)
KERNEL_WIDTH = 4.0  # in squared distances; two training dives are about 2 apart
DEDUCTION_WEIGHT = 0.15  # of a mark lost, in those distances
CUE_WEIGHT, CUE_LIMIT = 0.2, 3.0  # cues act in a straight line, up to this many deviations
CEILING = 10.5  # the head learns the root of the marks lost from here, so smacks do not swamp it
# Multiples of the furthest that held-out training footage lay: familiar, and wholly strange.
FAMILIAR, STRANGE = 1.25, 1.55


def cues(measured: Measurements, dive: Dive, height_m: float) -> np.ndarray:
    """(6,) facts that bear on an award and that no picture of the entry shows. NaN if unknown."""
    entry = (measured.entry_angle_deg, measured.entry_bend_deg, measured.distance_m)
    return np.array([*entry, measured.up_s, measured.down_s, dd(dive, height_m)], float)


def balance(spread: np.ndarray) -> np.ndarray:
    """Scales for (..., 448) features, so that the layers count alike and the squares sum to 1."""
    shares = np.repeat([1 / (width * len(LAYER_WIDTHS)) for width in LAYER_WIDTHS], LAYER_WIDTHS)
    shares = shares * len(shares) / spread.size
    return np.sqrt(shares) / (spread + 0.05 * spread.mean() + 1e-9)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    cross = np.square(first).sum(1)[:, None] + np.square(second).sum(1) - 2 * first @ second.T
    return np.maximum(cross, 0)


def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return KERNEL_WIDTH / 2 * np.exp(-squared_distances(first, second) / KERNEL_WIDTH)


def strangeness(scenes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The length of what (..., 448) standardised scenes have outside the span of `axes`."""
    return np.linalg.norm(scenes - scenes @ axes @ axes.T, axis=-1)


@dataclass(frozen=True)
class AwardHead:
    centre: np.ndarray  # (5, 448) the mean appearance in training
    scale: np.ndarray  # (5, 448)
    axes: np.ndarray  # (2240, K) its principal components
    anchors: np.ndarray  # (N, K + 7) the training dives, embedded
    pulls: np.ndarray  # (N,) each one's share in the root of the marks lost
    level: np.ndarray  # () the mean of that root
    cue_centre: np.ndarray  # (6,)
    cue_spread: np.ndarray  # (6,)
    cue_pulls: np.ndarray  # (6,)
    reach: np.ndarray  # (2,) half the range for a 10, and what each mark less adds to it
    scene_centre: np.ndarray  # (448,)
    scene_scale: np.ndarray  # (448,) such that held-out training footage has a strangeness under 1
    scene_axes: np.ndarray  # (448, K) the ways in which the training venue's own scenes vary
    vertical_deg: np.ndarray  # () what its camera makes of the entries that judges liked best
    heights_m: np.ndarray  # the boards of the training dives

    def standardise(self, appearance: np.ndarray) -> np.ndarray:
        """(N, 5, 448) to (N, 2240)."""
        return ((appearance - self.centre) * self.scale).reshape(len(appearance), -1)

    def embed(self, appearance: np.ndarray, deductions: np.ndarray) -> np.ndarray:
        return np.c_[self.standardise(appearance) @ self.axes, DEDUCTION_WEIGHT * deductions]

    def weigh(self, cues: np.ndarray) -> np.ndarray:
        deviations = np.nan_to_num((cues - self.cue_centre) / self.cue_spread)
        return CUE_WEIGHT * deviations.clip(-CUE_LIMIT, CUE_LIMIT)

    def award(self, appearance: np.ndarray, deductions: np.ndarray, cues: np.ndarray) -> float:
        nearness = kernel(self.embed(appearance[None], deductions[None]), self.anchors)[0]
        root = self.level + nearness @ self.pulls + self.weigh(cues) @ self.cue_pulls
        return float(CEILING - max(root, 0) ** 2)

    def half_range(self, award: float) -> float:
        return float(self.reach @ (1, max(10 - award, 0)))

    def familiarity(self, scene: np.ndarray, height_m: float) -> float:
        """1 for footage like that which the head was fitted to, falling to 0."""
        distance = strangeness((scene - self.scene_centre) * self.scene_scale, self.scene_axes)
        share = np.clip((STRANGE - distance) / (STRANGE - FAMILIAR), 0, 1)
        return float(share) * (height_m in self.heights_m)
