"""What is known of a dive once its video has been read. It holds no pixels."""

from dataclasses import dataclass

import numpy as np

from divescore.analyse.measurements import Measurements
from divescore.analyse.refusals import Refusal
from divescore.track.body import Track
from divescore.track.splash import Splash


@dataclass(frozen=True)
class Evidence:
    """All that the award and the dive number rest on."""

    table: np.ndarray  # the chance of each entry of `TABLE`
    measurements: Measurements
    line_deg: np.ndarray  # (10,) leans of the body and the splash, about contact
    appearance: np.ndarray  # (5, 448) of the entry and the splash, stage by stage
    scene: np.ndarray  # (448,) of the surroundings of the flight
    embedding: np.ndarray | None = None  # the temporal heads' features, for a venue to learn from


@dataclass(frozen=True)
class Geometry:
    """Where the diver was. Places are in scene pixels: those of one frame, with y down."""

    track: Track
    takeoff: float  # in steps of the track
    entry: float
    splash: Splash
    aspect: float  # the picture's horizontal scale over its vertical one
    slowdown: float  # seconds of video to a real second
    steady: bool  # whether that held throughout the flight
    joined_late: bool  # the film cuts to this view just after the take-off
    frame_size: np.ndarray  # (2,) width and height of the frames that were analysed
    frame_times_s: np.ndarray  # (F,) from before the take-off until the splash has fallen
    to_scene: np.ndarray  # (F, 2, 3) the similarity from each frame's pixels to the scene's


@dataclass(frozen=True)
class Analysis:
    """A dive that was found, with its evidence unless there is a reason not to judge it."""

    takeoff_s: float
    entry_s: float | None  # None when the entry is not shown
    place_px: np.ndarray  # (2,) of the entry in the picture
    px_per_m: float
    confidence: float  # that it is a dive at all
    refusal: Refusal | None = None
    evidence: Evidence | None = None
    geometry: Geometry | None = None
    signs: np.ndarray | None = None  # what the verifier weighed
