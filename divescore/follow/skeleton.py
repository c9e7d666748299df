"""The body as a tree of parts that keep their lengths and move smoothly."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import PARTS_M, Phase, Visibility
from divescore.follow.track import Track

SMOOTHING_STEPS = 0.6
LIMB_SLACK = 0.3  # a part seen this far off its length is probably misplaced
SQUEEZED = 0.75  # 16:9 stored as 4:3, the one squeeze that files fail to declare
CLEARLY_SQUEEZED = 0.86  # about midway between that and square pixels


@dataclass(frozen=True)
class Skeleton:
    """Trunk, thigh and shin in each frame, unsqueezed, as complex metres with y down."""

    parts: np.ndarray  # (T, 3), each pointing away from the hips
    trust: np.ndarray  # (T, 3) from 0, where either end is unseen, to 1
    aspect: float  # the picture's horizontal scale over its vertical one


def _aspect(parts: np.ndarray, trust: np.ndarray) -> float:
    """A turning limb keeps its length, so it should be as long lying level as upright."""
    level, weights = np.cos(np.angle(parts)) ** 2, np.sqrt(trust)
    design = np.stack([level, np.ones_like(level)], -1) * weights[..., None]
    logs = np.log(np.abs(parts) / list(PARTS_M.values()) + 1e-3) * weights
    # The added row is a prior for square pixels, which decides when the diver hardly turns.
    slope = np.linalg.lstsq(np.r_[design.reshape(-1, 2), [[1, 0]]], np.r_[logs.ravel(), 0])[0][0]
    return float(np.exp(slope))


def fit_skeleton(track: Track) -> Skeleton:
    poses = track.poses
    places = poses.points @ (1, 1j) / track.px_per_m
    seen = poses.visibility[..., Visibility.SEEN]
    seen = seen * (seen > 0.5) * poses.sureness * (track.present * track.fresh)[:, None]
    roots, tips = np.array(list(PARTS_M)).T
    parts, trust = places[:, tips] - places[:, roots], seen[:, tips] * seen[:, roots]

    aspect = SQUEEZED if _aspect(parts, trust) < CLEARLY_SQUEEZED else 1.0
    parts = parts.real / aspect + 1j * parts.imag
    lengths = np.array(list(PARTS_M.values()))
    trust = trust * np.exp(-(((np.abs(parts) / lengths - 1) / LIMB_SLACK) ** 2) / 2)

    # Directions are smoothed against the spin, or a fast somersault would blur them away.
    in_flight = np.gradient(track.spin[0]) * poses.phase[:, Phase.FLIGHT]
    spin = np.exp(1j * np.cumsum(in_flight))[:, None]
    steps = np.arange(len(parts))
    near = np.exp(-(((steps[:, None] - steps) / SMOOTHING_STEPS) ** 2) / 2)
    directions = near @ (trust * np.exp(1j * np.angle(parts)) / spin) * spin
    return Skeleton(lengths * np.exp(1j * np.angle(directions)), trust, aspect)
