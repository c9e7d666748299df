"""The things in a picture that move against the scene."""

import cv2
import numpy as np

from divescore.find.camera import Similarity, View

MAX_BLOBS = 10  # a diver is among the strongest few even before a crowd
MOTION_LEVEL = 10  # colour levels: above compression noise, below a diver against trees
STILL_PX = 0.25  # a camera that moved less than this stood still
MAX_LEVEL = 60  # glare counts for no more than a body does
JOIN_PX = 7  # at half size; joins a body's fragments
MIN_MASS = 25  # a few pixels at the threshold

# A row of a blob table. Rows that hold no blob have no mass.
BLOB = np.dtype([("centre", np.complex128), ("extent", np.float64), ("mass", np.float64)])

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_JOIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (JOIN_PX, JOIN_PX))


def find_blobs(
    view: View, before: tuple[View, Similarity], after: tuple[View, Similarity]
) -> np.ndarray:
    """(MAX_BLOBS,) of BLOB, strongest first: what differs from both of the other views.

    Each comes with the map from `view`'s pixels to its own. What differs from both is the mover
    where it is now, without its ghosts.
    """
    motion = cv2.min(_difference(view, *before), _difference(view, *after))
    corner = complex(*view.size)
    if all(abs(step(z) - z) < STILL_PX for _, step in (before, after) for z in (0, corner)):
        motion = cv2.max(motion, _visitor(view.colour, before[0].colour, after[0].colour))
    motion = cv2.threshold(motion, MAX_LEVEL, 0, cv2.THRESH_TRUNC)[1]
    motion = cv2.threshold(motion, MOTION_LEVEL, 0, cv2.THRESH_TOZERO)[1]
    motion = cv2.resize(motion, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    moving = motion > MOTION_LEVEL // 2
    blobs = np.zeros(MAX_BLOBS, BLOB)
    pixels = np.flatnonzero(moving)
    if not len(pixels):
        return blobs
    count, labels = cv2.connectedComponents(cv2.dilate(moving.view(np.uint8), _JOIN))
    label, weight = labels.ravel()[pixels].astype(int), motion.ravel()[pixels].astype(float)
    y, x = np.divmod(pixels, motion.shape[1])
    mass = np.bincount(label, weight, count)
    best = np.argsort(-mass)[:MAX_BLOBS]
    best = best[mass[best] > MIN_MASS]
    mx, my, xx, yy, xy = (
        np.bincount(label, weight * term, count)[best] / mass[best]
        for term in (x, y, x * x, y * y, x * y)
    )
    xx, yy, xy = xx - mx * mx, yy - my * my, xy - mx * my
    long_variance = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
    found = blobs[: len(best)]
    found["centre"] = 2 * (mx + 1j * my) + (0.5 + 0.5j)
    found["extent"] = 2 * np.sqrt(12 * long_variance + 1)  # the length of a bar with that spread
    found["mass"] = mass[best]
    return blobs


def _difference(view: View, other: View, step: Similarity) -> np.ndarray:
    """(H, W) how far each pixel's colour lies outside the range around it in the other view."""
    registered = other.colour
    moved = step != Similarity()
    if moved:
        registered = cv2.warpAffine(
            other.colour,
            step.matrix(),
            view.size,
            dst=view.colour.copy(),
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_TRANSPARENT,
        )
    difference = cv2.max(
        cv2.subtract(view.colour, cv2.dilate(registered, _NEIGHBOURS)),
        cv2.subtract(cv2.erode(registered, _NEIGHBOURS), view.colour),
    )
    if moved:  # captions and borders stay put in the picture while the scene slides
        difference = cv2.min(difference, cv2.absdiff(view.colour, other.colour))
    return _strongest(difference)


def _visitor(now: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(H, W) how far each pixel left a colour that it then came back to, as ripples do not.

    A still camera needs no allowance for misalignment, which hides a thin or a dark body.
    """
    away = cv2.min(cv2.absdiff(now, before), cv2.absdiff(now, after))
    return _strongest(cv2.addWeighted(away, 0.7, cv2.absdiff(before, after), -1, 0))


def _strongest(colours: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(colours)
    return cv2.max(cv2.max(red, green), blue)
