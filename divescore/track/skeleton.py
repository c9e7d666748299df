"""The body as a tree of parts that keep their lengths and move smoothly."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import PARTS_M, Phase, Visibility
from divescore.track.body import Track

SMOOTHING_STEPS = 0.6
LIMB_SLACK = 0.3  # a part seen this far off its length is probably misplaced
SQUEEZED = 0.75  # 16:9 stored as 4:3, the one squeeze that files fail to declare
SEEMING_ASPECTS = (0.8, 0.91)  # as limbs show it: surely squeezed, and surely not
SQUEEZABLE_SHAPES = (1.0, 1.6)  # width over height; a phone's picture is never squeezed


@dataclass(frozen=True)
class Skeleton:
    """Trunk, thigh and shin in each frame, unsqueezed, as complex metres with y down."""

    parts: np.ndarray  # (T, 3), each pointing away from the hips
    confidence: np.ndarray  # (T, 3) from 0, where either end is unseen, to 1
    aspect: float  # the picture's horizontal scale over its vertical one


def _aspect(parts: np.ndarray, confidence: np.ndarray) -> float:
    """A turning limb keeps its length, so it should be as long lying level as upright."""
    level, weights = np.cos(np.angle(parts)) ** 2, np.sqrt(confidence)
    design = np.stack([level, np.ones_like(level)], -1) * weights[..., None]
    logs = np.log(np.abs(parts) / list(PARTS_M.values()) + 1e-3) * weights
    # The added row is a prior for square pixels, which decides when the diver hardly turns.
    slope = np.linalg.lstsq(np.r_[design.reshape(-1, 2), [[1, 0]]], np.r_[logs.ravel(), 0])[0][0]
    return float(np.exp(slope))


def fit_skeleton(track: Track) -> Skeleton:
    poses = track.poses
    places = poses.points @ (1, 1j) / track.px_per_m
    seen = poses.visibility[..., Visibility.SEEN]
    seen = (
        seen * (5 * seen - 2).clip(0, 1) * poses.confidence * (track.present * track.fresh)[:, None]
    )
    roots, tips = np.array(list(PARTS_M)).T
    parts, confidence = places[:, tips] - places[:, roots], seen[:, tips] * seen[:, roots]
    # A trunk that points against the spin's path is misread, and the legs may be too.
    agrees = (2 * np.cos(np.angle(parts[:, :1] * 1j) - track.spin[0][:, None])).clip(0, 1)
    confidence = confidence * np.maximum(agrees, (0, 0.25, 0.25))

    aspect = 1.0
    if SQUEEZABLE_SHAPES[0] < track.picture_shape < SQUEEZABLE_SHAPES[1]:
        aspect = float(np.interp(_aspect(parts, confidence), SEEMING_ASPECTS, (SQUEEZED, 1)))
    parts = parts.real / aspect + 1j * parts.imag
    lengths = np.array(list(PARTS_M.values()))
    confidence = confidence * np.exp(-(((np.abs(parts) / lengths - 1) / LIMB_SLACK) ** 2) / 2)

    # Directions are smoothed against the spin, or a fast somersault would blur them away.
    in_flight = np.gradient(track.spin[0]) * poses.phase[:, Phase.FLIGHT]
    spin = np.exp(1j * np.cumsum(in_flight))[:, None]
    steps = np.arange(len(parts))
    near = np.exp(-(((steps[:, None] - steps) / SMOOTHING_STEPS) ** 2) / 2)
    directions = near @ (confidence * np.exp(1j * np.angle(parts)) / spin) * spin
    return Skeleton(lengths * np.exp(1j * np.angle(directions)), confidence, aspect)
