"""The body's line at entry, against that of good dives of its kind at the training venue.

Divers who enter backwards trail their legs, and a camera leans all entries one way. So an entry
that judges call vertical measures differently for each kind of dive.
"""

from dataclasses import dataclass

import numpy as np

from divescore.rows import ROTATIONS
from divescore.rules import Dive
from divescore.scoring.award import SURE_TO_SAY, WELL_OFF_DEG

VERTICAL_WITHIN_DEG = 10.0  # at an unfamiliar pool; about twice the error of the measured angle
CALLED_BY = [0, 9, 10]  # what commentators go by: the entry angle, the shins' last lean, the splash
MOST_DEVIATIONS = 3.5
KINDS = 4


def entry_kind(dive: Dive) -> int:
    """By whether the chest leads at entry, and whether the spin is away from the board."""
    return 2 * (dive.spins_forward != bool(dive.half_twists % 2)) + (dive.direction <= 2)


def rotation_word(
    angle_deg: float, within_deg: float = VERTICAL_WITHIN_DEG, confidence: float = 1
) -> str:
    if np.isnan(angle_deg) or (confidence < SURE_TO_SAY and abs(angle_deg) < WELL_OFF_DEG):
        return ""
    return ROTATIONS[1 + int(np.sign(angle_deg)) * (abs(round(angle_deg)) > within_deg)]


@dataclass(frozen=True)
class LineHead:
    centre_deg: np.ndarray  # (KINDS, 11) the entry angle and the leans of good dives
    spread_deg: np.ndarray  # (11,)
    vertical_deg: np.ndarray  # () the line that commentators call vertical
    within_deg: np.ndarray  # (2,) how far off they allow for a 10, and less for each mark lost

    def deviations(self, angle_deg: float, line_deg: np.ndarray, dive: Dive) -> np.ndarray:
        """(11,) in standard deviations; 0 where unseen."""
        apart_deg = np.r_[angle_deg, line_deg] - self.centre_deg[entry_kind(dive)]
        return np.nan_to_num(apart_deg / self.spread_deg).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)

    def angle_deg(self, deviations: np.ndarray) -> float:
        """The entry angle, steadied by the leans."""
        return float(deviations[CALLED_BY].mean() * self.spread_deg[0] - self.vertical_deg)

    def allowed_deg(self, award: float) -> float:
        """A lean that a rip would hide is called short or over when the entry is spoiled."""
        return max(float(self.within_deg @ (1, award - 10)), 1)
