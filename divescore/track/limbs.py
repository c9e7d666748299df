"""The body's parts as vectors, in a picture whose squeeze has been undone."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import PARTS_M, Point, Visibility
from divescore.track.body import Track

# Trunk, thigh and shin; then the arms, and the line on which a diver balances.
LIMBS = (*PARTS_M, (Point.SHOULDERS, Point.HANDS), (Point.FEET, Point.CENTRE))
SQUEEZED = 0.75  # 16:9 stored as 4:3, the one squeeze that files fail to declare
SEEMING_ASPECTS = (0.8, 0.91)  # as limbs show it: surely squeezed, and surely not
SQUEEZABLE_SHAPES = (1.0, 1.6)  # width over height; a phone's picture is never squeezed


@dataclass(frozen=True)
class Limbs:
    vectors: np.ndarray  # (T, 5) complex metres with y down, by `LIMBS`
    confidence: np.ndarray  # (T, 5) from 0, where either end is unseen, to 1
    aspect: float  # the picture's horizontal scale over its vertical one


def _aspect(parts: np.ndarray, confidence: np.ndarray) -> float:
    """A turning limb keeps its length, so it should be as long lying level as upright."""
    level, weights = np.cos(np.angle(parts)) ** 2, confidence
    design = np.stack([level, np.ones_like(level)], -1) * weights[..., None]
    logs = np.log(np.abs(parts) / list(PARTS_M.values()) + 1e-3) * weights
    # The added row is a prior for square pixels, which decides when the diver hardly turns.
    slope = np.linalg.lstsq(np.r_[design.reshape(-1, 2), [[1, 0]]], np.r_[logs.ravel(), 0])[0][0]
    return float(np.exp(slope))


def limbs_of(track: Track) -> Limbs:
    poses = track.poses
    places = poses.points @ (1, 1j) / track.px_per_m
    seen = poses.visibility[..., Visibility.SEEN] * poses.confidence * track.present[:, None]
    roots, tips = np.array(LIMBS).T
    vectors, confidence = places[:, tips] - places[:, roots], seen[:, tips] * seen[:, roots]
    aspect = 1.0
    if SQUEEZABLE_SHAPES[0] < track.picture_shape < SQUEEZABLE_SHAPES[1]:
        seeming = _aspect(vectors[:, : len(PARTS_M)], confidence[:, : len(PARTS_M)])
        aspect = float(np.interp(seeming, SEEMING_ASPECTS, (SQUEEZED, 1)))
    return Limbs(vectors.real / aspect + 1j * vectors.imag, confidence, aspect)
