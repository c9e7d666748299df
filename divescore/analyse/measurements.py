"""What a judge watches, in physical units. NaN means that it was not seen."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import fall_m


@dataclass(frozen=True)
class Measurements:
    entry_angle_deg: float  # of the legs as the thighs go in; positive is past vertical
    entry_bend_deg: float  # at the hips, at contact
    knees_deg: float  # on the way into the water
    tightest_deg: float  # hip flexion while the position is held
    splash_m2: float
    distance_m: float  # from the feet at take-off out to the entry
    up_s: float  # from take-off to the top of the flight
    down_s: float  # from there to the water
    # From 0, where the measurement is about to become NaN, to 1, where it was plainly seen.
    angle_confidence: float = 1.0
    contact_confidence: float = 1.0
    shape_confidence: float = 1.0
    rise_confidence: float = 1.0

    @property
    def flight_s(self) -> float:
        return self.up_s + self.down_s

    def rise_m(self, height_m: float | None) -> float:
        """How far the centre climbed. The fall tells it too, once the board's height is known."""
        by_climb = fall_m(self.up_s)
        if height_m is None or height_m > 3:  # a long fall swamps a small rise
            return by_climb
        return float(np.maximum((by_climb + fall_m(self.down_s) - height_m) / 2, 0))
