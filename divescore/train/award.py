"""Fits the award head to marked dives, and to altered copies of their pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from divescore.award.appearance import AwardHead, balance, kernel

COMPONENTS = 160
RIDGE = 0.25  # for each copy of a dive
COVERAGE = 0.8


@dataclass(frozen=True)
class Graded:
    """A marked dive as it was filmed, followed by its altered copies."""

    appearances: np.ndarray  # (copies, 5, 448)
    scenes: np.ndarray  # (copies, 448)
    deductions: np.ndarray  # (7,)
    award: float
    diver: str


def alter(pictures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(N, H, W, 3) as another camera, codec or cut might have given them."""
    count, size = pictures.shape[:2]
    matrix = cv2.getRotationMatrix2D(
        (size / 2, size / 2), rng.normal(0, 2), np.exp(rng.normal(0, 0.06))
    )
    matrix = matrix + np.c_[np.zeros((2, 2)), rng.normal(0, 2.5, 2)]
    strip = np.vstack(
        [cv2.warpAffine(p, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE) for p in pictures]
    )
    colour = (np.eye(3) + rng.uniform(-0.1, 0.25) * (1 / 3 - np.eye(3))) * rng.normal(
        1, 0.05, (3, 1)
    )
    strip = cv2.transform(strip, np.c_[colour * rng.normal(1, 0.05), np.full(3, rng.normal(0, 6))])
    strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.1, 0.9))
    _, encoded = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 100))])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)).reshape(count, size, size, 3)


def _reach(awards: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Half-ranges that hold `COVERAGE` of the misses. Poor dives are harder to call."""
    design = np.c_[np.ones(len(awards)), np.maximum(10 - awards, 0)]
    shape = np.maximum(np.linalg.lstsq(design, misses)[0], (0.1, 0))
    return shape * np.quantile(misses / (design @ shape), COVERAGE)


def fit_award(dives: Sequence[Graded]) -> AwardHead:
    copies = len(dives[0].appearances)
    appearances = np.concatenate([dive.appearances for dive in dives]).astype(float)
    scenes = np.concatenate([dive.scenes for dive in dives]).astype(float)
    deductions, awards, divers = (
        np.repeat([getattr(dive, name) for dive in dives], copies, 0)
        for name in ("deductions", "award", "diver")
    )
    centre, scale = appearances.mean(0), balance(appearances.std(0))
    standard = ((appearances - centre) * scale).reshape(len(awards), -1)
    axes = np.linalg.svd(standard, full_matrices=False)[2][:COMPONENTS].T
    scene_scale = balance(scenes.std(0))
    furthest = np.quantile(np.linalg.norm((scenes - scenes.mean(0)) * scene_scale, axis=1), 0.99)
    empty = np.zeros(0)
    head = AwardHead(
        centre,
        scale,
        axes,
        empty,
        empty,
        awards.mean(),
        empty,
        scenes.mean(0),
        scene_scale / furthest,
    )

    anchors = head.embed(appearances, deductions)
    inverse = np.linalg.inv(kernel(anchors, anchors) + RIDGE * copies * np.eye(len(awards)))
    pulls = inverse @ (awards - head.level)
    misses = np.zeros(len(awards))
    for diver in set(divers):  # what the head would have missed without that diver, in closed form
        own = divers == diver
        misses[own] = np.linalg.solve(inverse[np.ix_(own, own)], pulls[own])
    filmed = slice(None, None, copies)
    reach = _reach((awards - misses)[filmed], np.abs(misses[filmed]))
    return replace(head, anchors=anchors, pulls=pulls, reach=reach)
