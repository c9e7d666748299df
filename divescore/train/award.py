"""Fits the award head to marked dives, and to altered copies of their pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from divescore.award.appearance import CEILING, AwardHead, balance, cues, kernel, strangeness
from divescore.award.geometry import deduct, filled
from divescore.measure import Measurements
from divescore.rules import Dive

COMPONENTS, SCENE_COMPONENTS = 160, 48
RIDGE = 0.12  # for each copy of a dive
COVERAGE = 0.8
FEWEST_VERTICAL = 20  # fine dives, before their angle is taken as the camera's doing


@dataclass(frozen=True)
class Graded:
    """A marked dive as it was filmed, followed by its altered copies."""

    appearances: np.ndarray  # (copies, 5, 448)
    scenes: np.ndarray  # (copies, 448)
    measurements: Measurements
    dive: Dive
    award: float
    diver: str
    height_m: float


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


def _axes(standard: np.ndarray, count: int) -> np.ndarray:
    return np.linalg.svd(standard, full_matrices=False)[2][:count].T


def fit_award(dives: Sequence[Graded]) -> AwardHead:
    copies = len(dives[0].appearances)
    appearances = np.concatenate([dive.appearances for dive in dives]).astype(float)
    scenes = np.concatenate([dive.scenes for dive in dives]).astype(float)
    best = sorted(dives, key=lambda dive: -dive.award)[: len(dives) // 4]
    angles_deg = np.array([dive.measurements.entry_angle_deg for dive in best])
    angles_deg = angles_deg[np.isfinite(angles_deg)]
    vertical_deg = np.median(angles_deg) if len(angles_deg) >= FEWEST_VERTICAL else np.float64(0)
    facts = [(d.measurements.with_vertical(vertical_deg), d.dive, d.height_m) for d in dives]
    lost = [deduct(*each) for each in facts]
    all_cues = np.ma.masked_invalid(np.repeat([cues(*each) for each in facts], copies, 0))
    deductions = np.repeat([filled(each) for each in lost], copies, 0)
    awards = np.repeat([dive.award for dive in dives], copies)
    divers = np.repeat([dive.diver for dive in dives], copies)
    roots = np.sqrt(CEILING - awards)
    centre, scale = appearances.mean(0), balance(appearances.std(0))
    standard = ((appearances - centre) * scale).reshape(len(awards), -1)
    scene_scale = balance(scenes.std(0))
    scenery = (scenes - scenes.mean(0)) * scene_scale
    aside = np.unique(divers, return_inverse=True)[1] % 4 == 0
    unexplained = strangeness(scenery[aside], _axes(scenery[~aside], SCENE_COMPONENTS))
    head = AwardHead(
        centre=centre,
        scale=scale,
        axes=_axes(standard, COMPONENTS),
        anchors=np.zeros(0),
        pulls=np.zeros(0),
        level=roots.mean(),
        cue_centre=all_cues.mean(0).filled(0),
        cue_spread=all_cues.std(0).filled(1) + 1e-3,
        cue_pulls=np.zeros(0),
        reach=np.zeros(0),
        scene_centre=scenes.mean(0),
        scene_scale=scene_scale / np.quantile(unexplained, 0.99),
        scene_axes=_axes(scenery, SCENE_COMPONENTS),
        vertical_deg=np.asarray(vertical_deg),
        heights_m=np.unique([dive.height_m for dive in dives]),
    )

    anchors = head.embed(appearances, deductions)
    weighed = head.weigh(all_cues.filled(np.nan))
    covariance = kernel(anchors, anchors) + weighed @ weighed.T
    inverse = np.linalg.inv(covariance + RIDGE * copies * np.eye(len(awards)))
    pulls = inverse @ (roots - head.level)
    misses = np.zeros(len(awards))
    for diver in set(divers):  # what the head would have missed without that diver, in closed form
        own = divers == diver
        misses[own] = np.linalg.solve(inverse[np.ix_(own, own)], pulls[own])
    said = CEILING - np.square(roots - misses)[::copies]
    reach = _reach(said, np.abs(said - awards[::copies]))
    return replace(head, anchors=anchors, pulls=pulls, cue_pulls=weighed.T @ pulls, reach=reach)
