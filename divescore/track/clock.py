"""Whether the video's clock ran evenly through a flight."""

import numpy as np

from divescore.anatomy import G, Point
from divescore.find import Proposal
from divescore.track.body import Track
from divescore.track.spin import STEP_S

OFF_PARABOLA_M = 0.3  # real flights keep well within this; changes of playback speed do not
OFF_SLOW_PARABOLA_M = 0.13  # less for slow motion, since half a flight slowed can pass for it
OFF_ARC_M = 1.0  # a diver who is this far from the arc at its end has changed speed
SCALE_RATIOS = (0.55, 1.8)  # gravity's scale over the body's, when the clock runs true


def is_steady(proposal: Proposal, track: Track, flying: np.ndarray) -> bool:
    last = np.flatnonzero(flying)[-1]
    if (
        np.hypot(*(proposal.arc.at(track.times_s[last]) - track.centre(last)))
        > OFF_ARC_M * track.px_per_m
    ):
        return False
    steps = np.flatnonzero(flying & track.fresh)
    off_px = np.hypot(*(track.poses.points[steps, Point.CENTRE] - track.centre(steps)).T)
    ratio = 2 * track.path[0, 1] / (G * STEP_S**2) / track.px_per_m
    allowed_m = OFF_PARABOLA_M if proposal.arc.slowdown == 1 else OFF_SLOW_PARABOLA_M
    on_parabola = len(steps) > 0 and np.percentile(off_px, 80) < allowed_m * track.px_per_m
    return bool(on_parabola and SCALE_RATIOS[0] < ratio < SCALE_RATIOS[1])
