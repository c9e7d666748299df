"""People who walk across the picture where the diver goes in."""

from collections.abc import Sequence

import cv2
import numpy as np

from divescore.find import RegisteredFrame

CELL_M = 0.08
ACROSS_M = CELL_M * np.arange(-30, 31)  # either side of the entry
DOWN_M = CELL_M * np.arange(-20, 17)
COVERED_LEVEL = 35  # colour levels from the usual: ripples stay under it
PERSON_CELLS = (11, 3)  # as tall and as wide as this, which foam and a drifting edge are not
BEYOND_SPLASH_M = 1.3  # no plume stands this far from the entry
BRIEFEST_SHARE = 0.25  # of the frames; a jolt of the camera is over sooner than a walk


def coarse_picture(frame: RegisteredFrame, water: np.ndarray, px_per_m: float) -> np.ndarray:
    """(H, W, 3) a coarse picture about the entry, with NaN beyond the frame."""
    corner = water + px_per_m * np.array([ACROSS_M[0], DOWN_M[0]])
    to_frame = np.asarray(cv2.invertAffineTransform(frame.to_scene), float)
    step_px = CELL_M * px_per_m
    matrix = to_frame @ ((step_px, 0, corner[0]), (0, step_px, corner[1]), (0, 0, 1))
    size = (len(ACROSS_M), len(DOWN_M))
    cells = cv2.warpAffine(frame.pixels, matrix, size, flags=cv2.WARP_INVERSE_MAP)
    picture = cells.astype(np.float32)
    picture[cv2.cvtColor(cells, cv2.COLOR_RGB2GRAY) == 0] = np.nan
    return picture


def usual(pictures: np.ndarray) -> np.ndarray:
    """The lower median of a stack, leaving out NaNs, and far quicker than `np.nanmedian`."""
    middle = (np.isfinite(pictures).sum(0, keepdims=True) - 1).clip(min=0) // 2
    return np.take_along_axis(np.sort(pictures, 0), middle, 0)[0]  # NaNs are sorted last


def passers_by(frames: Sequence[RegisteredFrame], water: np.ndarray, px_per_m: float) -> np.ndarray:
    """(T, X) whether someone stands at each of `ACROSS_M`, in frames evenly spread about contact.

    Whatever is tall, solid and not usually there is a plume or a person. A plume stays where the
    diver went in, and a person comes or goes sideways.
    """
    cells = np.stack([coarse_picture(frame, water, px_per_m) for frame in frames])
    covered = (abs(cells - usual(cells)) > COVERED_LEVEL).any(3).view(np.uint8)
    person = np.ones(PERSON_CELLS, np.uint8)
    cores = [cv2.erode(mask, person, borderValue=(0,)).any(0) for mask in covered]
    # Widened to whole bodies, and so that a brisk walker's places join from frame to frame.
    standing = cv2.dilate(np.array(cores, np.uint8), np.ones((1, 2 * PERSON_CELLS[1] + 1)))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(standing)
    lasting = boxes[:, cv2.CC_STAT_HEIGHT] > BRIEFEST_SHARE * len(frames)
    strays = np.isin(labels, labels[:, abs(ACROSS_M) > BEYOND_SPLASH_M])
    return (standing > 0) & lasting.take(np.asarray(labels, int)) & strays
