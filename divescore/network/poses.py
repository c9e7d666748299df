"""What the body branch saw in a run of crops, as arrays that later stages can read."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True)
class Poses:
    """One entry for each of N frames. Classes are given as probabilities."""

    points: np.ndarray  # (N, 8, 2) pixels, by `Point`
    confidence: np.ndarray  # (N, 8) share of each map that lies at its peak
    visibility: np.ndarray  # (N, 8, 4)
    phase: np.ndarray  # (N, 5)
    torso: np.ndarray  # (N, 36) clockwise from upright
    facing: np.ndarray  # (N, 12) about the spine, from clockwise towards the camera
    board_side: np.ndarray  # (N, 2) left, right
    flexion_deg: np.ndarray  # (N, 2) hip and knee
    zoom: np.ndarray  # (N,) log of the body's size against the size it was cut for
    pair: np.ndarray  # (N,) a second diver is in the air too

    def __getitem__(self, frames: slice | np.ndarray) -> Poses:
        return Poses(*(getattr(self, field.name)[frames] for field in fields(self)))

    @staticmethod
    def join(runs: list[Poses]) -> Poses:
        return Poses(*(np.concatenate([getattr(r, f.name) for r in runs]) for f in fields(Poses)))


def circular_mean(probabilities: np.ndarray, harmonic: int = 1) -> np.ndarray:
    """(..., bins) to (...) complex: its angle is the mean angle, and its length the confidence."""
    bins = probabilities.shape[-1]
    return probabilities @ np.exp(2j * np.pi * harmonic * np.arange(bins) / bins)
