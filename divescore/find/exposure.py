"""Undo changes of light between two pictures of one scene: flicker, or a camera's exposure."""

import cv2
import numpy as np

SAMPLES = (32, 24)  # places compared, across and down
TONES = 8  # bands from dark to light, each of which changes by its own amount
STEADY_LEVELS = 2  # compression alone shifts a picture's tones by this much

_LEVELS = np.arange(256)


def relight(picture: np.ndarray, other: np.ndarray, to_other: np.ndarray) -> np.ndarray:
    """`picture` in the light of `other`, or the very same array if that is no different.

    `to_other` is the (2, 3) map between their pixels. Medians leave out whatever moved.
    """
    spread = np.diag([*np.divide(picture.shape[1::-1], SAMPLES), 1])
    ours, theirs = (
        cv2.warpAffine(
            pixels,
            matrix @ spread,
            SAMPLES,
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        .reshape(-1, 3)
        .T.astype(np.int16)
        for pixels, matrix in ((picture, np.eye(2, 3)), (other, to_other))
    )
    shift = _median(theirs - ours)
    scatter = _median(abs(theirs - ours - shift[:, None]))
    if abs(shift).max() <= STEADY_LEVELS + scatter.max():
        return picture
    order = np.argsort(ours + theirs)  # by both, or else noise would read as a loss of contrast
    tones, changes = (
        _median(np.take_along_axis(values, order, 1).reshape(3, TONES, -1))
        for values in (ours, theirs - ours)
    )
    curves = [np.interp(_LEVELS, *knots) for knots in zip(np.sort(tones), changes, strict=True)]
    table = (_LEVELS + curves).round().clip(0, 255).astype(np.uint8)
    return cv2.LUT(picture, np.ascontiguousarray(table.T[:, None]))


def _median(values: np.ndarray) -> np.ndarray:
    """Along the last axis, and several times as quick as numpy's on so few."""
    return np.sort(values)[..., values.shape[-1] // 2]
