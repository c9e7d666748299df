"""The backbone's features on a common scale, and how like a venue's own footage a scene is."""

from dataclasses import dataclass

import numpy as np

LAYER_WIDTHS = (64, 128, 256)
SCENE_AXES = 48
# Multiples of the furthest that a venue's own footage lies: familiar, and wholly novel.
FAMILIAR, NOVEL = 1.25, 1.55


@dataclass(frozen=True)
class Standardiser:
    """Scales (..., 448) features so that the layers count alike and the squares sum to about 1."""

    centre: np.ndarray
    scale: np.ndarray

    @staticmethod
    def fit(features: np.ndarray) -> Standardiser:
        spread = features.std(0)
        shares = np.repeat(
            [1 / (width * len(LAYER_WIDTHS)) for width in LAYER_WIDTHS], LAYER_WIDTHS
        )
        shares = shares * len(shares) / spread.size
        scale = np.sqrt(shares) / (spread + 0.05 * spread.mean() + 1e-9)
        return Standardiser(features.mean(0), scale)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) * self.scale


@dataclass(frozen=True)
class Scenes:
    """The ways in which one venue's standardised scenes vary."""

    centre: np.ndarray  # (448,)
    axes: np.ndarray  # (448, K)
    reach: float = 1.0  # how far from their span its footage lies when left out

    @staticmethod
    def fit(scenes: np.ndarray, folds: np.ndarray, least_reach: float) -> Scenes:
        def span(known: np.ndarray) -> Scenes:
            centred = known - known.mean(0)
            axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
            return Scenes(known.mean(0), axes[:, : min(len(known) - 1, SCENE_AXES)])

        aside, whole = folds % 4 == 0, span(scenes)
        novelty = span(scenes[~aside]).novelty(scenes[aside]) if not aside.all() else 0
        reach = max(float(np.quantile(novelty, 0.99, method="lower")), least_reach)
        return Scenes(whole.centre, whole.axes, reach)

    def novelty(self, scenes: np.ndarray) -> np.ndarray:
        centred = scenes - self.centre
        return np.linalg.norm(centred - centred @ self.axes @ self.axes.T, axis=-1) / self.reach

    def familiarity(self, scene: np.ndarray) -> float:
        """1 for footage like the venue's own, falling to 0."""
        return float(np.interp(self.novelty(scene), (FAMILIAR, NOVEL), (1, 0)))
