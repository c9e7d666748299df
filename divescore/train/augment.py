"""Pictures as another camera, light or codec might have given them."""

import cv2
import numpy as np

# For each copy of a training dive: how far it is altered, and how much it counts. Copies that
# count in full make the head deaf to real differences, so the far ones only steady it.
COPIES = ((0.0, 0.5), (0.5, 0.02), (1.0, 0.005), (1.0, 0.005))


def augment(pictures: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """(N, H, W, 3). At a `strength` of 0 it is another encoding, and at 1 another hall."""
    count, size = pictures.shape[:2]
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 1.5), np.exp(rng.normal(0, 0.03)))[:, :2]
    turn = turn * (np.exp(strength * rng.uniform(-0.05, 0.3)), 1)
    middle = np.full(2, size / 2)
    matrix = np.c_[turn, middle - turn @ middle + rng.normal(0, 1, 2)]
    strip = np.vstack(
        [
            cv2.warpAffine(p, matrix, (size, size), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            for p in pictures
        ]
    )
    paler = rng.uniform(-0.05, 0.05 + 0.4 * strength) * (1 / 3 - np.eye(3))
    colour = np.eye(3) + paler + strength * rng.normal(0, 0.06, (3, 3))
    colour *= rng.normal(1, 0.02 + 0.11 * strength, (3, 1))
    colour *= np.exp(rng.normal(-0.15 * strength, 0.02 + 0.2 * strength))
    strip = cv2.transform(strip, np.c_[colour, np.full(3, rng.normal(0, 3 + 10 * strength))])
    strip = cv2.GaussianBlur(strip, (0, 0), rng.uniform(0.1, 0.6 + 0.6 * strength))
    _, encoded = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 100))])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)).reshape(count, size, size, 3)
