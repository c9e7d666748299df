"""What a judge watches, in physical units. NaN means that it was not seen."""

from dataclasses import dataclass
from enum import StrEnum
from math import nan

import numpy as np

from divescore.anatomy import Form, fall_m

MOST_HIDDEN_SHARE = 0.1  # a longer gap can hide the shape, or half a somersault
SPRINGBOARDS_PART_M = 2.4  # midway between the net drops of a stretched dive from 1 m and from 3 m


class Upset(StrEnum):
    """What happened at the poolside or in the camera to make a dive's measurements less sure."""

    CROSSED = "someone crosses in front of the entry, so the range is wider"
    GAP = "frames are missing from the flight, so the range is wider"
    LIGHT = "the light flickers or changes during the dive, so the range is wider"


@dataclass(frozen=True)
class Measurements(Form):
    splash_m2: float = nan  # of white water
    distance_m: float = nan  # from the feet at take-off out to the entry
    up_s: float = nan  # from take-off to the top of the flight
    down_s: float = nan  # from there to the water
    hidden_share: float = 0.0  # of the flight, in which the body could not be seen
    sd: Form = Form()  # the standard deviation of each part of the form
    upset: Upset | None = None

    @property
    def flight_s(self) -> float:
        return self.up_s + self.down_s

    @property
    def partly_hidden(self) -> bool:
        return self.hidden_share > MOST_HIDDEN_SHARE

    def rise_m(self, height_m: float) -> float:
        """How far the centre climbed. From a springboard the fall tells it too.

        Which springboard is taken from the timing, so that a doubtful height cannot swing it.
        """
        by_climb, fallen_m = fall_m(self.up_s), fall_m(self.down_s)
        if height_m > 3:  # a long fall swamps a small rise
            return by_climb
        board_m = 3 if fallen_m - by_climb > SPRINGBOARDS_PART_M else 1
        return float(np.maximum((by_climb + fallen_m - board_m) / 2, 0))
