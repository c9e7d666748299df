"""The body through one flight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from divescore.anatomy import Phase
from divescore.network.poses import Poses
from divescore.track.spin import trace_spin


@dataclass(frozen=True)
class Track:
    """A diver every `STEP_S` of real time. Places are in scene pixels, with y down."""

    times_s: np.ndarray  # (T,) in the file's seconds
    fresh: np.ndarray  # (T,) False where a neighbour's frame stands in for one not filmed or needed
    poses: Poses
    path: np.ndarray  # (3, 2) the centre's parabola, as polynomials in steps from the first
    px_per_m: float  # from the size of the body
    picture_shape: float = 16 / 9  # width over height

    @cached_property
    def present(self) -> np.ndarray:
        """(T,) the probability that a diver is in sight."""
        return self.poses.phase[:, Phase.BOARD : Phase.SPLASH].sum(1)

    @cached_property
    def wet(self) -> np.ndarray:
        """(T,) the probability that the diver has reached the water."""
        return self.poses.phase[:, Phase.ENTRY :].sum(1)

    @cached_property
    def spin(self) -> tuple[np.ndarray, np.ndarray]:
        """The trunk's unwrapped angle and its support, from `trace_spin`."""
        return trace_spin(self.poses.torso, self.present * self.fresh)

    @property
    def apex_step(self) -> float:
        return float(-self.path[1, 1] / (2 * self.path[0, 1]))

    def centre(self, step: float | np.ndarray) -> np.ndarray:
        return np.polyval(self.path, np.asarray(step, float)[..., None])

    def near(self, step: float | np.ndarray, spread: float) -> np.ndarray:
        """(..., T) weights that fall from 1 at `step`, as a bell of this many steps' spread."""
        return np.exp(-(((np.arange(len(self.times_s)) - step) / spread) ** 2) / 2)

    def step(self, time_s: float) -> float:
        return float(np.interp(time_s, self.times_s, np.arange(len(self.times_s))))

    def time_s(self, step: float) -> float:
        return float(np.interp(step, np.arange(len(self.times_s)), self.times_s))
