"""Which frames are worth a look. The choice follows the clock, not where the reading began."""

import math

import cv2
import numpy as np

MIN_INTERVAL_S = 0.03  # about 30 frames a second, with room for rounded timestamps
# No patch of a repeated frame differs by more than the first of these levels. Rough compression
# raises that towards the second, but only to a small share of the change in the frame before.
REPEAT_LEVELS, REPEAT_SHARE = (5, 20), 0.2
HOLD_S = 0.5  # a picture that never changes is still given this often, so that time moves on


class Thinner:
    """Keeps every nth frame of a video whose frames come too quickly."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s = min(interval_s, MIN_INTERVAL_S)
        self._slot_s = self._interval_s * math.ceil(MIN_INTERVAL_S / self._interval_s)
        self._slot = -1

    def keeps(self, time_s: float) -> bool:
        last, self._slot = self._slot, int((time_s + self._interval_s / 2) / self._slot_s)
        return self._slot != last


class Repeats:
    """Tells a new picture from one that is only shown again."""

    def __init__(self) -> None:
        self._given, self._noise = np.empty(0), 0.0
        self._given_s = self._seen_s = -HOLD_S

    def is_new(self, time_s: float, pixels: np.ndarray) -> bool:
        patches = _patches(pixels)
        change = _change(patches, self._given)
        due = time_s // HOLD_S > self._seen_s // HOLD_S and time_s - self._given_s > HOLD_S / 2
        self._seen_s = time_s
        if change <= self._noise and not due:
            return False
        self._given_s, self._given = time_s, patches
        self._noise = np.clip(REPEAT_SHARE * change if change < math.inf else 0, *REPEAT_LEVELS)
        return True


def _patches(pixels: np.ndarray) -> np.ndarray:
    """Means of 4x4 pixels, which lose compression noise but not a distant diver."""
    for _ in range(2):
        height, width = pixels.shape[:2]
        pixels = cv2.resize(pixels, (max(width // 2, 1), max(height // 2, 1)))
    return pixels


def _change(patches: np.ndarray, earlier: np.ndarray) -> float:
    return cv2.norm(patches, earlier, cv2.NORM_INF) if patches.shape == earlier.shape else math.inf
