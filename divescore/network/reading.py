"""What the temporal heads say of a track, and the classes in which they say it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from divescore.anatomy import Form
from divescore.rules import HEIGHTS_M, listed_dives

TABLE = tuple((dive, height_m) for height_m in HEIGHTS_M for dive in listed_dives(height_m))


class Kind(IntEnum):
    DIVE = 0
    JUMP = 1
    TAKE_OFF_UNSEEN = 2
    NO_ENTRY = 3  # a hurdle, a bounce, or no diver at all


@dataclass(frozen=True)
class Reading:
    """Moments are in steps, and classes are chances."""

    takeoff: float
    entry: float
    kind: np.ndarray  # (4,) by `Kind`
    table: np.ndarray  # (len(TABLE),)
    embedding: np.ndarray  # the features from which the attributes were read
    form: Form
    form_sd: Form

    def flying(self, steps: int) -> np.ndarray:
        """(steps,) whether each lies between the take-off and the entry."""
        return (np.arange(steps) > self.takeoff) & (np.arange(steps) < self.entry)
