"""Stands full of spectators: the clutter, in skin colours, that photographs of pools lack."""

import cv2
import numpy as np

from divescore.train.simulate.paint import SKIN_TONES

SIZE_PX = 480


def draw_crowd(rng: np.random.Generator) -> np.ndarray:
    """An RGB picture of rows of seated people, with banners and gaps among them."""
    head_px = rng.uniform(2.5, 6)
    picture = np.full(
        (SIZE_PX, SIZE_PX, 3), rng.uniform(10, 130) + rng.normal(0, 8, 3).clip(-9), "u1"
    )

    def blob(place: np.ndarray, half: tuple[float, float], colour: np.ndarray, turn: float) -> None:
        box = (place.tolist(), (2 * half[0] * head_px, 2 * half[1] * head_px), turn)
        cv2.ellipse(picture, box, colour.tolist(), -1, cv2.LINE_AA)

    slope, full = rng.normal(0, 0.15), rng.uniform(0.4, 1)
    for y in np.arange(-60, SIZE_PX + 60, rng.uniform(3.5, 7) * head_px):
        for x in np.arange(0, SIZE_PX, 4 * head_px):
            if rng.random() > full:
                continue
            head = rng.normal((x, y + slope * x), head_px)
            skin = SKIN_TONES[rng.integers(len(SKIN_TONES))] * rng.uniform(0.5, 1)
            shirt = rng.uniform(0, 255) + rng.normal(0, rng.choice([8, 60]), 3)
            blob(head + (0, 3.5 * head_px), (1.8, 2.8), shirt, rng.normal(0, 12))
            blob(head + rng.normal((0, 4), 1.3) * head_px, (0.45, 2), skin, rng.uniform(0, 180))
            blob(head - (0, 0.3 * head_px), (1, 1), skin * rng.uniform(0.1, 0.6), 0)
            blob(head, (0.8, 0.95), skin, 0)
        if rng.random() < 0.12:
            ends = (0, int(y)), (SIZE_PX, int(y + slope * SIZE_PX))
            cv2.line(picture, *ends, rng.uniform(0, 255, 3).tolist(), int(rng.integers(6, 50)))
            for x in rng.uniform(0, SIZE_PX, 8):
                ring = (int(x), int(y + slope * x))
                cv2.circle(picture, ring, int(rng.integers(4, 14)), (225,) * 3, 2, cv2.LINE_AA)
    return picture
