"""The line of the body and of the splash about contact, for a venue to learn its judges' eye."""

import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.track.limbs import limbs_of
from divescore.track.signals import spin_sign
from divescore.track.splash import MOMENTS_S

STEPS = np.array([[-2], [0], [2]])  # from contact, when judges see the line
THROW_S = (0.25, 0.55)  # when spray is aloft, about a metre up


def line_deg(geometry: Geometry) -> np.ndarray:
    """(10,) the lean of trunk, thigh and shin at each of `STEPS`, and then of the splash, which the
    legs throw the way that they are going. Positive is over, and what is unseen is 0."""
    track, splash = geometry.track, geometry.splash
    limbs, sign = limbs_of(track), spin_sign(track)
    upward = limbs.vectors[:, :3] * (-1j, 1j, 1j) * np.exp(-1j * splash.roll)
    upward *= np.sign(track.near(geometry.entry - 1, 1.5) @ upward[:, 0].real) or 1  # if feet first
    leans = np.exp(1j * sign * np.angle(upward))
    upright = leans.real > -0.5  # no part is upside down at entry, unless misread
    seen = track.near(geometry.entry + STEPS, 0.8) @ (limbs.confidence[:, :3] * leans * upright)
    aloft = splash.centres[(THROW_S[0] < MOMENTS_S) & (THROW_S[1] > MOMENTS_S)]
    thrown_m = sign * (aloft - splash.water)[:, 0].mean() / track.px_per_m / geometry.aspect
    return np.degrees(np.r_[np.angle(seen + 0.01).ravel(), np.arctan(thrown_m)])
