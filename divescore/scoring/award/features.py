"""What a venue may learn from: each feature is scaled to its likely worth in marks."""

from collections.abc import Sequence

import numpy as np

from divescore.rules import dd
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.deductions import Margins

CEILING = 10.5  # a venue learns the root of the marks lost from here, so smacks do not swamp it
SPREAD_SD = 0.25  # for each mark that a dive lies from the venue's mean
FAULT_SD = 0.35  # for each mark deducted for one fault
CUE_SD = 0.1
MARGIN_SD, MARGIN_UNITS = 0.25, Margins(0.25, 15, 12)
LINE_SHARE, SCENE_SHARE = 0.8, 0.3  # against the look of the entry
# A lean costs either way, and by the kind of entry, so lines are compared by a Gaussian kernel this
# wide. These random Fourier features stand for it; `RandomState` gives the same in every release.
LINE_WIDTH_DEG, MOST_LEAN_DEG = 44.0, 50.0
_WAVES = np.random.RandomState(0).normal(size=(10, 256)) / LINE_WIDTH_DEG


def to_root(score: float | np.ndarray) -> np.ndarray:
    """A scale on which a step is a mark at 6.5, more below it and less above."""
    return -4 * np.sqrt(CEILING - np.minimum(score, 10))


def from_root(root: float | np.ndarray) -> np.ndarray:
    return CEILING - np.square(np.minimum(root, 0) / 4)


def _geometry(each: Assessment) -> np.ndarray:
    dive, measured = each.dive, each.measurements
    cues = (
        measured.entry_angle_deg / 10,
        measured.hips_at_entry_deg / 15,
        measured.come_out_s / 0.07,
        measured.up_s / 0.07,
        measured.distance_m / 0.4,
        (dd(dive, each.height_m) or np.nan) / 0.25,
    )
    return np.r_[
        SPREAD_SD * to_root(each.award.score),
        FAULT_SD * np.array(each.deductions),
        CUE_SD * np.array(cues),
        MARGIN_SD * np.divide(each.margins, MARGIN_UNITS),
    ]


def _kind(each: Assessment) -> np.ndarray:
    """(10,): the six groups of dive, then the four positions."""
    dive = each.dive
    group = 6 if dive.armstand else 5 if dive.half_twists else dive.direction
    return np.r_[np.arange(1, 7) == group, 0.5 * (np.array(list("ABCD")) == dive.position)]


def _looks(each: Assessment) -> np.ndarray:
    waves = np.exp(1j * each.line_deg.clip(-MOST_LEAN_DEG, MOST_LEAN_DEG) @ _WAVES)
    line = waves.view(float) / np.sqrt(len(waves))
    return np.r_[each.appearance.ravel(), SCENE_SHARE * each.scene, LINE_SHARE * line]


def feature_groups(dives: Sequence[Assessment]) -> list[np.ndarray]:
    """Four (N, width) arrays, NaN where unseen: geometry, the model's own venue, kind and looks."""
    return [
        np.array([_geometry(each) for each in dives]),
        np.array([[each.home_shift] for each in dives]),
        np.array([_kind(each) for each in dives]),
        np.array([_looks(each) for each in dives]),
    ]
