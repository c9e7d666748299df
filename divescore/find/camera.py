"""A picture at the size at which motion is measured, and the maps between such pictures.

Points are complex numbers, x + iy with y down, which makes a similarity a multiply and an add.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from divescore.find.exposure import STEADY_LEVELS, relight

WORK_SIDE_PX = 320  # larger pictures find no more dives
GRID = (7, 9)  # one corner a cell, so that neither a caption nor the diver can outvote the scene
MIN_CORNER = 2e-5  # weaker corners are compression noise


@dataclass(frozen=True)
class Similarity:
    """The map z -> gain * z + shift."""

    gain: complex = 1
    shift: complex = 0

    def __call__(self, points: Any) -> Any:
        return self.gain * points + self.shift

    def __matmul__(self, first: Self) -> Similarity:
        return Similarity(self.gain * first.gain, self(first.shift))

    def inverse(self) -> Similarity:
        return Similarity(1 / self.gain, -self.shift / self.gain)

    def matrix(self) -> np.ndarray:
        """(2, 3), as OpenCV takes it."""
        a, b = self.gain, self.shift
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]], float)


class View:
    """A frame at the size at which motion is measured."""

    def __init__(self, pixels: np.ndarray) -> None:
        height, width = pixels.shape[:2]
        zoom = max(1.0, max(height, width) / WORK_SIDE_PX)
        self.size = (max(round(width / zoom), 32), max(round(height / zoom), 32))
        self.to_frame = Similarity(zoom, (zoom - 1) / 2 * (1 + 1j))
        # Bilinear sampling is quicker, and averages every pixel as far as a halving.
        way = cv2.INTER_AREA if zoom > 2 else cv2.INTER_LINEAR
        self.colour = cv2.resize(pixels, self.size, interpolation=way)
        self.grey = cv2.cvtColor(self.colour, cv2.COLOR_RGB2GRAY)

    def lit_like(self, other: View, to_other: Similarity) -> View:
        """This view in the other's light: the very same one if that is no different."""
        if abs(self.tone - other.tone).max() < STEADY_LEVELS:
            return self
        colour = relight(self.colour, other.colour, to_other.matrix())
        return self if colour is self.colour else View(colour)

    @cached_property
    def tone(self) -> np.ndarray:
        """(3,) the mean colour."""
        return np.array(cv2.mean(self.colour[::4])[:3])

    @cached_property
    def coarse(self) -> np.ndarray:
        return cv2.resize(self.grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    @cached_property
    def corners(self) -> np.ndarray:
        """(N,) the best corner of each grid cell that has one."""
        margin = 3
        strength = cv2.cornerMinEigenVal(self.coarse, 3)[margin:-margin, margin:-margin]
        rows, columns = GRID if self.size[0] >= self.size[1] else GRID[::-1]
        high, wide = strength.shape[0] // rows, strength.shape[1] // columns
        grid = strength[: rows * high, : columns * wide].reshape(rows, high, columns, wide)
        cells = grid.swapaxes(1, 2).reshape(rows * columns, -1)
        row, column = np.divmod(np.arange(len(cells)), columns)
        y, x = np.divmod(cells.argmax(axis=1), wide)
        points = (column * wide + x + margin) + 1j * (row * high + y + margin)
        return 2 * points[cells.max(axis=1) > MIN_CORNER]
